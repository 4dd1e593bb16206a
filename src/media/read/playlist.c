/* libav opens a playlist's members only as it comes to them, and has no call to list them. So we read the
 * names. */
#include "media/read/playlist.h"

#include <glob.h>
#include <limits.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include <libavutil/avstring.h>
#include <libavutil/mem.h>

#include "base/file.h"
#include "base/memory.h"

enum { HEAD_BYTES = 2048, MOST_PLAYLIST_BYTES = 64 << 20 };

#define SPACE " \t\r\n"

typedef struct {
    PathList *files;
    void *seen; /* a tsearch tree of the paths */
    const char *playlist;
    bool refuses_misread;
    Error *error;
} Listing;

static int compare_paths(const void *a, const void *b)
{
    return strcmp(a, b);
}

static bool add_path(Listing *listing, const char *path)
{
    PathList *files = listing->files;
    if (tfind(path, &listing->seen, compare_paths))
        return true;
    return path_list_add(files, path, listing->error) &&
           (tsearch(files->paths[files->count - 1], &listing->seen, compare_paths) ||
            FAIL_WITH(listing->error, STATUS_NO_MEMORY, "out of memory"));
}

static void end_listing(Listing *listing)
{
    for (size_t i = 0; i < listing->files->count; i++)
        tdelete(listing->files->paths[i], &listing->seen, compare_paths);
}

/* `name` as seen from the folder of `base`. False for a network address, which libav is not let to open. */
static bool resolve(const char *base, const char *name, char path[PATH_MAX])
{
    const bool is_local = av_strstart(name, "file:", &name) || !strstr(name, "://");
    const char *slash = strrchr(base, '/');
    const int folder = slash && *name != '/' ? (int)(slash + 1 - base) : 0;
    return is_local && *name && snprintf(path, PATH_MAX, "%.*s%s", folder, base, name) < PATH_MAX;
}

static bool add_member(Listing *listing, const char *name)
{
    char path[PATH_MAX];
    return !resolve(listing->playlist, name, path) || add_path(listing, path);
}

/* A line that is no tag is a name, and tags name keys, headers and other playlists in URI="...". */
static bool add_hls_line(Listing *listing, char *line)
{
    if (*line != '#')
        return add_member(listing, line);
    char *name = strstr(line, "URI=\"");
    if (!name || !av_strstart(line, "#EXT-X-", NULL))
        return true;
    name += strlen("URI=\"");
    name[strcspn(name, "\"")] = '\0';
    return add_member(listing, name);
}

static bool add_concat_line(Listing *listing, char *line)
{
    const char *rest = NULL;
    if (!av_strstart(line, "file", &rest) || !av_isspace(*rest))
        return true;
    char *name = av_get_token(&rest, SPACE);
    const bool added =
        name ? add_member(listing, name) : FAIL_WITH(listing->error, STATUS_NO_MEMORY, "out of memory");
    av_free(name);
    return added;
}

static bool add_lines(Listing *listing, char *text, bool (*add_line)(Listing *, char *))
{
    char *rest = NULL;
    for (char *line = strtok_r(text, "\r\n", &rest); line; line = strtok_r(NULL, "\r\n", &rest)) {
        for (size_t end = strlen(line); end && av_isspace(line[end - 1]);)
            line[--end] = '\0';
        if (!add_line(listing, line + strspn(line, SPACE)))
            return false;
    }
    return true;
}

/*
 * Finds the next XML value after `*cursor`: with `lead` such as "media=" an attribute's, and with one such as
 * "BaseURL" an element's text. Moves the cursor past it.
 */
static bool next_xml_value(const char **cursor, const char *lead, char value[PATH_MAX])
{
    const bool is_attribute = strchr(lead, '=');
    for (const char *at = *cursor; (at = strstr(at + 1, lead));) {
        if (!strchr(is_attribute ? SPACE : "<:", at[-1]))
            continue;
        const char *open = is_attribute ? at + strlen(lead) : strchr(at, '>');
        if (!open || !*open)
            return false;
        const char *start = open + 1 + strspn(open + 1, SPACE);
        const char *end = strchr(start, is_attribute ? *open : '<');
        if (!end)
            return false;
        *cursor = end;
        while (end > start && av_isspace(end[-1]))
            end--;
        size_t length = 0;
        for (; start < end && length < PATH_MAX - 1; start += av_strstart(start, "&amp;", NULL) ? 5 : 1)
            value[length++] = *start;
        value[length] = '\0';
        return true;
    }
    return false;
}

/* Adds the files that fit a DASH template, in which $Number$, $Time$ and $Bandwidth$ stand for digits. */
static bool add_dash_template(Listing *listing, const char *template, const char *id)
{
    char wildcard[2 * PATH_MAX] = "";
    for (const char *at = template; *at; at++) {
        const char *close = *at == '$' && at[1] && strchr("RNTB", at[1]) ? strchr(at + 1, '$') : NULL;
        if (close) {
            av_strlcat(wildcard, av_strstart(at, "$RepresentationID$", NULL) ? id : "[0-9]*",
                       sizeof wildcard);
            at = close;
        } else {
            av_strlcatf(wildcard, sizeof wildcard, "%s%c", strchr("*?[\\", *at) ? "\\" : "", *at);
        }
    }
    glob_t found = {0};
    glob(wildcard, 0, NULL, &found);
    bool added = true;
    for (size_t i = 0; added && i < found.gl_pathc; i++)
        added = add_path(listing, found.gl_pathv[i]);
    globfree(&found);
    return added;
}

static bool add_dash_name(Listing *listing, const char *text, const char *path)
{
    if (!strstr(path, "$RepresentationID$"))
        return add_dash_template(listing, path, "");
    char id[PATH_MAX];
    for (const char *cursor = text; next_xml_value(&cursor, "id=", id);)
        if (!add_dash_template(listing, path, id))
            return false;
    return true;
}

static bool is_listed_before(const PathList *files, size_t index)
{
    for (size_t earlier = 0; earlier < index; earlier++)
        if (file_same(files->paths[earlier], files->paths[index]))
            return true;
    return false;
}

/* A name that leads to a folder goes to `bases`. */
static bool add_dash_names(Listing *listing, Listing *bases, const char *text, const char *base)
{
    static const char *const leads[] = {"BaseURL", "initialization=", "sourceURL=", "media="};
    char name[PATH_MAX];
    char path[PATH_MAX];
    for (size_t i = 0; i < COUNT_OF(leads); i++) {
        for (const char *cursor = text; next_xml_value(&cursor, leads[i], name);) {
            if (!resolve(base, name, path))
                continue;
            struct stat status;
            const bool is_folder = !stat(path, &status) && S_ISDIR(status.st_mode);
            if (is_folder ? !add_path(bases, path) : !add_dash_name(listing, text, path))
                return false;
        }
    }
    return true;
}

/*
 * Every name is tried under every BaseURL, and the files that exist count. That needs no tree of the
 * manifest, and can only find too much.
 */
static bool add_dash(Listing *listing, const char *text)
{
    PathList folders = {0};
    Listing bases = {.files = &folders, .error = listing->error};
    bool added = add_path(&bases, listing->playlist);
    for (size_t i = 0; added && i < folders.count; i++)
        added = is_listed_before(&folders, i) || add_dash_names(listing, &bases, text, folders.paths[i]);
    end_listing(&bases);
    path_list_clear(&folders);
    return added;
}

/* libav reads past the end of a byte range in a local file, waits for a live manifest to grow, and takes just
 * one period.
 */
static bool check_dash(const char *text, Error *error)
{
    char value[PATH_MAX];
    const char *cursor = text;
    if (next_xml_value(&cursor, "mediaRange=", value))
        return FAIL(error, "libav misreads DASH whose segments are byte ranges; give the media file itself");
    for (cursor = text; next_xml_value(&cursor, "type=", value);)
        if (!strcmp(value, "dynamic"))
            return FAIL(error,
                        "libav would wait for ever on live DASH; change type=\"dynamic\" to \"static\"");
    int periods = 0;
    for (cursor = text; (cursor = strstr(cursor + 1, "Period"));)
        periods += cursor[-1] == '<' && strspn(cursor + strlen("Period"), SPACE ">");
    return periods < 2 ||
           FAIL(error, "libav reads only one of its %d DASH periods; give a manifest for each", periods);
}

static bool add_imf_assets(Listing *listing, const char *text)
{
    char name[PATH_MAX];
    for (const char *cursor = text; next_xml_value(&cursor, "Path>", name);)
        if (!add_member(listing, name))
            return false;
    return true;
}

typedef enum { NO_PLAYLIST, HLS, FFCONCAT, DASH, IMF_COMPOSITION, IMF_ASSET_MAP } PlaylistKind;

static PlaylistKind playlist_kind(const char *path)
{
    struct stat status;
    FILE *file = !stat(path, &status) && S_ISREG(status.st_mode) ? fopen(path, "rbe") : NULL;
    if (!file)
        return NO_PLAYLIST;
    char head[HEAD_BYTES] = "";
    head[fread(head, 1, sizeof head - 1, file)] = '\0';
    fclose(file);
    if (av_strstart(head, "#EXTM3U", NULL))
        return HLS;
    if (av_strstart(head, "ffconcat version", NULL))
        return FFCONCAT;
    if (av_stristr(head, "<MPD"))
        return DASH;
    if (strstr(head, "CompositionPlaylist"))
        return IMF_COMPOSITION;
    return strstr(head, "AssetMap") ? IMF_ASSET_MAP : NO_PLAYLIST;
}

static bool add_members(Listing *listing, PlaylistKind kind)
{
    if (kind == IMF_COMPOSITION)
        return add_member(listing, "ASSETMAP.xml");
    size_t size = 0;
    char *text = file_read(listing->playlist, MOST_PLAYLIST_BYTES, &size, listing->error);
    if (!text)
        return false;
    bool added = false;
    if (kind == DASH)
        added = (!listing->refuses_misread || check_dash(text, listing->error)) && add_dash(listing, text);
    else if (kind == IMF_ASSET_MAP)
        added = add_imf_assets(listing, text);
    else
        added = add_lines(listing, text, kind == HLS ? add_hls_line : add_concat_line);
    free(text);
    return added;
}

static bool add_with_members(Listing *listing, const char *path)
{
    if (!add_path(listing, path))
        return false;
    for (size_t i = 0; i < listing->files->count; i++) {
        listing->playlist = listing->files->paths[i];
        const PlaylistKind kind = playlist_kind(listing->playlist);
        /* A playlist that names itself as ./NAME would never end. */
        if (kind != NO_PLAYLIST && !is_listed_before(listing->files, i) && !add_members(listing, kind))
            return false;
    }
    return true;
}

/* Adds the file itself, and then its members. */
static bool list_files(const char *path, bool refuses_misread, PathList *files, Error *error)
{
    Listing listing = {.files = files, .refuses_misread = refuses_misread, .error = error};
    const bool listed = !strcmp(path, "-") || add_with_members(&listing, path);
    end_listing(&listing);
    return listed;
}

bool input_members(const char *path, PathList *members, Error *error)
{
    PathList files = {0};
    bool found = list_files(path, false, &files, error);
    for (size_t i = 1; found && i < files.count; i++)
        found = path_list_add(members, files.paths[i], error);
    path_list_clear(&files);
    return found;
}

bool playlist_check(const char *path, Error *error)
{
    PathList files = {0};
    const bool is_readable = list_files(path, true, &files, error);
    path_list_clear(&files);
    return is_readable;
}

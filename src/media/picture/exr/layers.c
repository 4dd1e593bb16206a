#include "media/picture/exr/layers.h"

#include <stdio.h>
#include <string.h>

#include <libavutil/avstring.h>

typedef enum { LAYER_COLOUR, LAYER_GREY, LAYER_VECTORS } LayerKind;
typedef enum { MATCH_NONE, MATCH_END, MATCH_WHOLE } Match;

typedef struct {
    const ExrFile *file;
    int part;
    const char *prefix; /* of the channels' names, with its dot */
    int prefix_length;
} Place;

static const char *last_word(const char *name)
{
    const char *dot = strrchr(name, '.');
    return dot ? dot + 1 : name;
}

/* `words` has commas, and their case does not matter. The name is NULL if there is no such channel. */
static ExrChannel find_channel(Place place, const char *words)
{
    const int count = exr_part(place.file, place.part).channel_count;
    for (int i = 0; i < count; i++) {
        const ExrChannel channel = exr_channel(place.file, place.part, i);
        const char *word = last_word(channel.name);
        if (word - channel.name == place.prefix_length &&
            !strncmp(channel.name, place.prefix, place.prefix_length) && av_match_name(word, words))
            return channel;
    }
    return (ExrChannel){0};
}

static bool add_channel(ExrLayer *layer, ExrChannel channel)
{
    if (!channel.name || channel.is_integer || channel.is_subsampled)
        return false;
    layer->is_half = channel.is_half && (layer->is_half || !layer->planes.count);
    snprintf(layer->planes.channels[layer->planes.count++], EXR_NAME_SIZE, "%s", channel.name);
    return true;
}

static bool take_luma_chroma(Place place, ExrLayer *layer)
{
    if (place.part || !find_channel(place, "RY").name || !find_channel(place, "BY").name)
        return false;
    for (int i = 0; i < 3; i++)
        snprintf(layer->planes.channels[i], EXR_NAME_SIZE, "%.*s%c", place.prefix_length, place.prefix,
                 "RGB"[i]);
    layer->planes.count = 3;
    layer->planes.is_luma_chroma = layer->is_half = true;
    return true;
}

/* Fills in the layer's channels if `first` is the first of a layer of that kind. */
static bool take_channels(Place place, ExrChannel first, LayerKind kind, ExrLayer *layer)
{
    const char *word = last_word(first.name);
    if (kind == LAYER_VECTORS) {
        const char *second = av_match_name(word, "X") ? "Y" : av_match_name(word, "U") ? "V" : "G,green";
        return av_match_name(word, "X,U,R,red") && add_channel(layer, first) &&
               add_channel(layer, find_channel(place, second));
    }
    if (kind == LAYER_GREY) {
        const bool is_alone =
            exr_part(place.file, place.part).channel_count == 1 && av_match_name(word, "R,G,B");
        return (is_alone || (av_match_name(word, "Y") && !find_channel(place, "X,RY").name)) &&
               add_channel(layer, first);
    }
    if (av_match_name(word, "Y"))
        return take_luma_chroma(place, layer);
    return av_match_name(word, "R,red") && add_channel(layer, first) &&
           add_channel(layer, find_channel(place, "G,green")) &&
           add_channel(layer, find_channel(place, "B,blue"));
}

static bool make_layer(const ExrFile *file, int part, int channel, LayerKind kind, ExrLayer *layer)
{
    const ExrChannel first = exr_channel(file, part, channel);
    const Place place = {file, part, first.name, (int)(last_word(first.name) - first.name)};
    const char *part_name = exr_part(file, part).name;
    *layer = (ExrLayer){.planes.part = part};
    if (!take_channels(place, first, kind, layer))
        return false;
    layer->has_alpha = kind != LAYER_VECTORS && add_channel(layer, find_channel(place, "A,alpha"));
    if (place.prefix_length)
        snprintf(layer->name, sizeof layer->name, "%.*s", place.prefix_length - 1, first.name);
    else
        snprintf(layer->name, sizeof layer->name, "%s", *part_name ? part_name : "rgba");
    return true;
}

/* Without a name, the main layer is the one whose channels have no prefix, in the first part. */
static Match match_layer(const ExrFile *file, const ExrLayer *layer, const char *name)
{
    const bool is_bare = !strchr(layer->planes.channels[0], '.');
    if (!name)
        return is_bare && !layer->planes.part ? MATCH_WHOLE : MATCH_END;
    const char *part_name = exr_part(file, layer->planes.part).name;
    char long_name[2 * EXR_NAME_SIZE];
    snprintf(long_name, sizeof long_name, "%s.%s", part_name, layer->name);
    if (!strcmp(name, layer->name) || !strcmp(name, long_name))
        return MATCH_WHOLE;
    return !strcmp(name, last_word(layer->name)) || !strcmp(name, part_name) ? MATCH_END : MATCH_NONE;
}

typedef struct {
    Match best;
    int best_count, layer_count;
    char names[700];
} Search;

static void search_kind(const ExrFile *file, LayerKind kind, const char *name, Search *search,
                        ExrLayer *found)
{
    for (int part = 0; part < exr_part_count(file); part++) {
        const int count = exr_part(file, part).channel_count;
        for (int channel = 0; channel < count; channel++) {
            ExrLayer layer;
            if (!make_layer(file, part, channel, kind, &layer))
                continue;
            av_strlcatf(search->names, sizeof search->names, "%s%s", search->layer_count++ ? ", " : "",
                        layer.name);
            const Match match = match_layer(file, &layer, name);
            search->best_count =
                match > search->best ? 1 : search->best_count + (match && match == search->best);
            if (match > search->best) {
                search->best = match;
                *found = layer;
            }
        }
    }
}

static bool settle(const Search *search, const char *name, const char *what, const char *option, Error *error)
{
    if (search->best_count == 1)
        return true;
    if (!search->layer_count)
        return FAIL(error, "the EXR has no layer of %s", what);
    if (!name)
        return FAIL(error, "the EXR has several layers of %s; choose one with %s: %s", what, option,
                    search->names);
    return FAIL(error, "%s: %s layer of %s is called '%.100s'; the EXR has: %s", option,
                search->best_count ? "more than one" : "no", what, name, search->names);
}

bool exr_find_colour(const ExrFile *file, const char *name, ExrLayer *layer, Error *error)
{
    Search search = {0};
    search_kind(file, LAYER_COLOUR, name, &search, layer);
    const int colour_count = search.layer_count;
    if (!search.best)
        search_kind(file, LAYER_GREY, name, &search, layer);
    if (!settle(&search, name, "colour", "--layer", error))
        return false;
    layer->has_rivals = colour_count > 1;
    return true;
}

bool exr_find_motion(const ExrFile *file, const char *name, ExrLayer *layer, Error *error)
{
    Search search = {0};
    search_kind(file, LAYER_VECTORS, name, &search, layer);
    return settle(&search, name, "vectors", "--motion-layer", error);
}

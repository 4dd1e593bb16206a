#include "cli/options.h"

#include <getopt.h>
#include <string.h>

#include "filter/option_table.h"

enum { MAX_OPTIONS = 96, CODE_VERSION = 256, CODE_FIRST_ROW = 257, HELP_COLUMN = 30 };

/* A Syntax as getopt_long wants it. */
typedef struct {
    struct option longs[MAX_OPTIONS + 3];
    char letters[2 * MAX_OPTIONS + 3];
    const Option *rows[MAX_OPTIONS];
    void *fields[MAX_OPTIONS];
    int count;
} Table;

static void build_table(Table *table, const Syntax *syntax)
{
    char *letter = table->letters;
    *letter++ = ':';
    for (size_t group = 0; group < syntax->group_count; group++) {
        for (const Option *row = syntax->groups[group].options; row->name && table->count < MAX_OPTIONS;
             row++) {
            const int place = table->count++;
            table->rows[place] = row;
            table->fields[place] = (char *)syntax->groups[group].values + row->offset;
            table->longs[place] =
                (struct option){row->name, row->value_name ? required_argument : no_argument, NULL,
                                row->letter ? row->letter : CODE_FIRST_ROW + place};
            if (row->letter)
                *letter++ = row->letter;
            if (row->letter && row->value_name)
                *letter++ = ':';
        }
    }
    if (syntax->usage) {
        *letter = 'h';
        table->longs[table->count] = (struct option){"help", no_argument, NULL, 'h'};
        table->longs[table->count + 1] = (struct option){"version", no_argument, NULL, CODE_VERSION};
    }
}

/* The place of the long option with this code, or -1. */
static int find_code(const Table *table, int code)
{
    for (int place = 0; table->longs[place].name; place++)
        if (table->longs[place].val == code)
            return place;
    return -1;
}

static void print_option_help(const Option *row, const void *field)
{
    int width = row->letter ? printf("  -%c, --%s", row->letter, row->name) : printf("      --%s", row->name);
    if (row->value_name)
        width += printf(" %s", row->value_name);
    if (width + 2 > HELP_COLUMN) {
        putchar('\n');
        width = 0;
    }
    printf("%*s%s", HELP_COLUMN - width, "", row->help);
    option_print_limits(stdout, row, field);
    putchar('\n');
}

static void print_help(const Syntax *syntax)
{
    printf("Usage: %s\n", syntax->usage);
    for (size_t index = 0; index < syntax->group_count; index++) {
        const OptionGroup *group = &syntax->groups[index];
        printf("\n%s:\n", group->title);
        for (const Option *row = group->options; row->name; row++)
            print_option_help(row, (const char *)group->values + row->offset);
    }
    printf("\n%-*s%s\n", HELP_COLUMN, "  -h, --help", "print this help");
    printf("%-*s%s\n", HELP_COLUMN, "      --version", "print the version");
}

static bool refuse_option(const Table *table, int code, const char *word, Error *error)
{
    const int place = find_code(table, optopt);
    if (place >= 0)
        return FAIL_WITH(error, STATUS_USAGE, "--%s %s", table->longs[place].name,
                         code == ':' ? "needs a value" : "takes no value");
    if (optopt)
        return FAIL_WITH(error, STATUS_USAGE, "unknown option '-%c'", optopt);
    return FAIL_WITH(error, STATUS_USAGE, "unknown or ambiguous option '%s'", word);
}

/* The values wait until every word has been seen, so that --help anywhere prints the real defaults. */
static bool answer_questions(const Syntax *syntax, const Table *table, int argc, char **argv)
{
    char in_order[sizeof table->letters + 1];
    snprintf(in_order, sizeof in_order, "-%s", table->letters);
    optind = 0;
    for (int code = 0; (code = getopt_long(argc, argv, in_order, table->longs, NULL)) != -1;) {
        if (code == 'h')
            print_help(syntax);
        if (code == CODE_VERSION)
            printf("%s %s\n", syntax->program, NR_VERSION);
        if (code == 'h' || code == CODE_VERSION)
            return true;
    }
    return false;
}

bool options_parse(const Syntax *syntax, int argc, char **argv, Operands *operands, Error *error)
{
    Table table = {0};
    build_table(&table, syntax);
    *operands = (Operands){.answered = answer_questions(syntax, &table, argc, argv)};
    if (operands->answered)
        return (!fflush(stdout) && !ferror(stdout)) || FAIL(error, "cannot write to standard output");

    optind = 0;
    for (int code = 0; (code = getopt_long(argc, argv, table.letters, table.longs, NULL)) != -1;) {
        const int place = find_code(&table, code);
        if (place < 0 || place >= table.count)
            return refuse_option(&table, code, argv[optind - 1], error);
        if (!option_store(table.rows[place], optarg, table.fields[place], error))
            return false;
    }
    operands->words = argv + optind;
    operands->count = argc - optind;
    if (operands->count > syntax->max_operands)
        return FAIL_WITH(error, STATUS_USAGE, "unexpected argument '%s'",
                         operands->words[syntax->max_operands]);
    if (operands->count < syntax->min_operands)
        return FAIL_WITH(error, STATUS_USAGE, "too few arguments; usage: %.*s",
                         (int)strcspn(syntax->usage, "\n"), syntax->usage);
    return true;
}

void options_describe(FILE *file, const Option *options, const void *values, const void *defaults,
                      unsigned affects)
{
    for (const Option *row = options; row->name; row++) {
        const void *field = (const char *)values + row->offset;
        if ((row->affects & affects) && option_differs(row, field, (const char *)defaults + row->offset))
            option_print_words(file, row, field);
    }
}

#define AT(field) offsetof(CommonOptions, field)

OptionGroup common_options(CommonOptions *values)
{
    static const Option options[] = {
        {"model", OPTION_TEXT, AT(model), "M",
         "a model directory, builtin[@N] or synthetic (default: $NRFILTER_MODEL, else builtin)",
         .letter = 'm'},
        {"route", OPTION_CHOICE, AT(route), "auto|tensor|shader|cpu|reference",
         .help = "what runs the network; a named route never falls back"},
        {"device", OPTION_INT, AT(device), "N", "which GPU, as nrtool devices counts them", .max = 255},
        {"threads", OPTION_INT, AT(threads), "N", "CPU threads; 0 is one for each CPU", .max = 1024,
         .letter = 'j'},
        {"quiet", OPTION_FLAG, AT(quiet), NULL, "print errors only", .letter = 'q'},
        {"verbose", OPTION_FLAG, AT(verbose), NULL, "print more detail", .letter = 'v'},
        {0},
    };
    *values = (CommonOptions){.device = ANY_DEVICE};
    return (OptionGroup){"Model and route", options, values};
}

Log common_log(const CommonOptions *values, const char *program)
{
    const LogLevel chatty = values->verbose ? LOG_DETAIL : LOG_NOTE;
    return (Log){.program = program, .level = values->quiet ? LOG_ERROR : chatty};
}

RouteRequest common_route_request(const CommonOptions *values)
{
    return (RouteRequest){.kind = values->route, .device = values->device, .threads = values->threads};
}

Route *common_open_route(const RouteRequest *request, const Model *model, const Log *log, Error *error)
{
    Route *route = route_open(request, model, log, error);
    if (route) {
        const RouteInfo *info = route_info(route);
        const bool is_news = request->kind == ROUTE_AUTO || info->arithmetic != request->arithmetic;
        log_print(log, is_news ? LOG_NOTE : LOG_DETAIL, "route %s on %s, %s arithmetic",
                  route_name(info->kind), info->device, arithmetic_name(info->arithmetic));
    }
    return route;
}

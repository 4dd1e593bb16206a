/* Changing bytes mostly breaks JSON's syntax, so three mutations in four change one value of the tree. */
#include <cjson/cJSON.h>
#include <stdlib.h>

#include "base/memory.h"
#include "model/synthetic.h"
#include "tests/fuzz/fuzz.h"

enum { MAX_TEXT = 512 };

static cJSON *any_child(const cJSON *parent, Draws *draws)
{
    return cJSON_GetArrayItem(parent, (int)(draws_next(draws) % (uint32_t)cJSON_GetArraySize(parent)));
}

static cJSON *replacement_for(const cJSON *item, Draws *draws)
{
    static const char *const awkward[] = {
        "0",
        "-1",
        "1",
        "0.5",
        "31",
        "8193",
        "2147483647",
        "2147483648",
        "4294967296",
        "999999999999999",
        "9223372036854775807",
        "1e308",
        "null",
        "true",
        "\"\"",
        "\"../x\"",
        "\"/\"",
        "\"%s\\n\"",
        "[]",
        "[[]]",
        "{}",
    };
    const uint32_t draw = draws_next(draws);
    if (draw % 3 && cJSON_IsNumber(item))
        return cJSON_CreateNumber(draw % 2 ? item->valuedouble + draw / 6 % 9 - 4 : item->valuedouble * 2);
    if (draw % 3 && cJSON_IsString(item) && *item->valuestring) {
        char text[MAX_TEXT] = "";
        strncpy(text, item->valuestring, MAX_TEXT - 1);
        text[fuzz_mutate_bytes((uint8_t *)text, strlen(text), MAX_TEXT - 1)] = '\0';
        return cJSON_CreateString(text);
    }
    return cJSON_Parse(awkward[draw / 3 % COUNT_OF(awkward)]);
}

static void mutate_tree(cJSON *parent, Draws *draws)
{
    cJSON *item = any_child(parent, draws);
    while (item->child && draws_next(draws) % 8) {
        parent = item;
        item = any_child(parent, draws);
    }
    const uint32_t choice = draws_next(draws) % 8;
    cJSON *added = choice == 0   ? NULL
                   : choice == 1 ? cJSON_Duplicate(item, true)
                                 : replacement_for(item, draws);
    if (added && choice != 1) {
        added->string = item->string;
        item->string = NULL;
        cJSON_ReplaceItemViaPointer(parent, item, added);
    } else if (added) {
        cJSON_AddItemToArray(parent, added);
    } else {
        cJSON_Delete(cJSON_DetachItemViaPointer(parent, item));
    }
}

size_t fuzz_mutate(uint8_t *data, size_t size, size_t room, unsigned seed)
{
    Draws draws = draws_start(seed);
    cJSON *root = draws_next(&draws) % 4 ? cJSON_ParseWithLength((const char *)data, size) : NULL;
    char *text = NULL;
    if (root && root->child) {
        mutate_tree(root, &draws);
        text = cJSON_PrintUnformatted(root);
    }
    const size_t length = text ? strnlen(text, room) : fuzz_mutate_bytes(data, size, room);
    if (text)
        memcpy(data, text, length);
    free(text);
    cJSON_Delete(root);
    return length;
}

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <string.h>
#include <unistd.h>

#include "base/json.h"
#include "base/memory.h"
#include "tests/support/scratch.h"

/* The text must be refused so, either whole or for its key "n", which is to be from 0 to 9. */
static void assert_refused(const char *text, const char *cause)
{
    Error error = {0};
    int value = 0;
    cJSON *root = json_parse(text, strlen(text), "f", &error);
    assert_false(root && json_int(root, "n", 0, 9, &value, &error));
    assert_message(&error, cause);
    cJSON_Delete(root);
}

static void saved_forms_read_the_same(void **state)
{
    (void)state;
    const char *const texts[] = {"{\"n\":7}", "\xef\xbb\xbf{\r\n\t\"n\": 7.0\r\n}\r\n\r\n",
                                 "{\"s\":\"\\\\u0000\\\"[\",\"n\":0.7e1}"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        Error error = {0};
        int value = 0;
        cJSON *root = json_parse(texts[i], strlen(texts[i]), "f", &error);
        assert_true(root && json_int(root, "n", 0, 9, &value, &error));
        assert_int_equal(value, 7);
        cJSON_Delete(root);
    }
}

static void bad_text_is_refused_with_its_line(void **state)
{
    (void)state;
    assert_refused("", "f: line 1: not valid JSON");
    assert_refused("{\r\n\"n\": 1,\r\n\"m\": x\r\n}", "f: line 3: not valid JSON");
    assert_refused("{\"n\":1}\n{}", "f: line 2: more text follows");
    assert_refused("[1]", "expected a JSON object");
    assert_refused("{\"n\\u0000x\":1}", "\\u0000");
    char deep[JSON_MAX_DEPTH + 2] = "";
    memset(deep, '[', JSON_MAX_DEPTH + 1);
    assert_refused(deep, "nested more than 64 deep");

    Error error = {0};
    assert_null(json_parse("\xff\xfe{\0}\0", 6, "f", &error));
    assert_message(&error, "UTF-8");
}

static void bad_values_are_refused_with_their_key(void **state)
{
    (void)state;
    assert_refused("{\"N\":1}", "\"n\" is missing");
    assert_refused("{\"n\":1,\"n\":2}", "\"n\" is given twice");
    const char *const wrong[] = {"{\"n\":10}",    "{\"n\":-1}",    "{\"n\":1.5}",
                                 "{\"n\":\"1\"}", "{\"n\":1e999}", "{\"n\":true}"};
    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        assert_refused(wrong[i], "\"n\" must be a whole number from 0 to 9");
}

static void what_is_saved_loads_unless_it_is_newer(void **state)
{
    (void)state;
    Error error = {0};
    int64_t value = 0;
    JsonBuilder builder = json_begin("kind", 2);
    json_add_number(&builder, builder.root, "n", (double)JSON_MAX_INTEGER);
    assert_true(json_save(&builder, "saved", 0, &error));
    json_discard(&builder);

    cJSON *root = json_load("saved", &error);
    assert_true(json_check_format(root, "kind", 2, &error) &&
                json_int64(root, "n", 0, INT64_MAX, &value, &error));
    assert_int_equal(value, JSON_MAX_INTEGER);
    assert_false(json_check_format(root, "kind", 1, &error));
    assert_message(&error, "kind version 2");
    assert_false(json_check_format(root, "other", 2, &error));
    cJSON_Delete(root);
}

static void *no_memory(size_t size)
{
    (void)size;
    return NULL;
}

static void a_tree_with_a_hole_is_not_saved(void **state)
{
    (void)state;
    Error error = {0};
    JsonBuilder builder = json_begin(NULL, 0);
    cJSON_InitHooks(&(cJSON_Hooks){.malloc_fn = no_memory});
    cJSON *list = json_add_array(&builder, builder.root, "list");
    cJSON_InitHooks(NULL);
    json_add_bool(&builder, list, NULL, true);
    assert_false(json_save(&builder, "saved", 0, &error));
    assert_message(&error, "memory");
    assert_int_equal(access("saved", F_OK), -1);
    json_discard(&builder);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(saved_forms_read_the_same),
        cmocka_unit_test(bad_text_is_refused_with_its_line),
        cmocka_unit_test(bad_values_are_refused_with_their_key),
        SCRATCH_TEST(what_is_saved_loads_unless_it_is_newer),
        SCRATCH_TEST(a_tree_with_a_hole_is_not_saved),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

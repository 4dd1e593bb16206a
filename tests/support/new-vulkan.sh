# shellcheck shell=bash
# A lavapipe and a validation layer that know cooperative matrices. Source it after lib.sh.

NEW_VULKAN=$BUILD/obj/new-vulkan

need_new_vulkan() {
    skip_if_sanitized
    [ "$(uname -m)" = x86_64 ] || skip "the newer lavapipe is installed only for x86-64"
    flock "$BUILD/obj/new-vulkan.lock" make -s -C "$BUILD" obj/new-vulkan/installed
}

# on_new_lavapipe CASE: runs a case of fast-kernels there. Any message of the layer fails it, and so does a skip.
on_new_lavapipe() {
    need_new_vulkan
    printf 'khronos_validation.%s\n' 'validate_sync = true' 'check_shaders_caching = false' \
        'report_flags = error,warn,perf' \
        'debug_action = VK_DBG_LAYER_ACTION_LOG_MSG,VK_DBG_LAYER_ACTION_BREAK' >layer.txt
    VK_ICD_FILENAMES=$NEW_VULKAN/share/vulkan/icd.d/lvp_icd.x86_64.json LD_LIBRARY_PATH=$NEW_VULKAN/lib \
        VK_LAYER_PATH=$NEW_VULKAN/share/vulkan/explicit_layer.d VK_LAYER_SETTINGS_PATH=layer.txt \
        VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation fast-kernels "$1" | tee log.txt
    grep -q "OK . $1" log.txt
}

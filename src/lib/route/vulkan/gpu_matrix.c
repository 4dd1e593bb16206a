/* Finds the shape of cooperative matrix that the fast kernels will use on a device. */
#include "route/vulkan/gpu_private.h"

enum { TYPE_HALF = 0, TYPE_FLOAT = 1, SCOPE_SUBGROUP = 3, MOST_OFFERS = 128 };

/* VkCooperativeMatrixPropertiesKHR */
typedef struct {
    uint32_t type;
    void *next;
    uint32_t m, n, k;
    uint32_t left_type, right_type, seed_type, sum_type;
    VkBool32 saturates;
    uint32_t scope;
} MatrixOffer;

typedef VkResult(VKAPI_PTR *ListOffers)(VkPhysicalDevice device, uint32_t *count, MatrixOffer *offers);

/* 0 if the size cannot be fixed. The least is the one that every maker's matrix instructions are built for.
 */
static int fixed_subgroup_size(const GpuList *list, VkPhysicalDevice device)
{
    NewerFeatures matrices = {.type = MATRIX_FEATURES_TYPE};
    VkPhysicalDeviceSubgroupSizeControlFeaturesEXT control = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_FEATURES_EXT, .pNext = &matrices};
    VkPhysicalDeviceSubgroupSizeControlPropertiesEXT sizes = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_PROPERTIES_EXT};
    list->vkGetPhysicalDeviceFeatures2(
        device, &(VkPhysicalDeviceFeatures2){.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
                                             .pNext = &control});
    list->vkGetPhysicalDeviceProperties2(
        device, &(VkPhysicalDeviceProperties2){.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                               .pNext = &sizes});
    const bool can_fix = matrices.enabled && control.subgroupSizeControl && control.computeFullSubgroups &&
                         sizes.requiredSubgroupSizeStages & VK_SHADER_STAGE_COMPUTE_BIT;
    return can_fix ? (int)sizes.minSubgroupSize : 0;
}

static bool is_offered(const MatrixOffer *offers, uint32_t count, const MatrixShape *shape, uint32_t sum_type)
{
    for (const MatrixOffer *offer = offers; offer < offers + count; offer++)
        if ((int)offer->m == shape->m && (int)offer->n == shape->n && (int)offer->k == shape->k &&
            offer->left_type == TYPE_HALF && offer->right_type == TYPE_HALF && offer->seed_type == sum_type &&
            offer->sum_type == sum_type && !offer->saturates && offer->scope == SCOPE_SUBGROUP)
            return true;
    return false;
}

MatrixShape gpu_find_matrix_shape(const GpuList *list, VkPhysicalDevice device)
{
    const ListOffers list_offers =
        (ListOffers)list->find(list->instance, "vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR");
    MatrixOffer offers[MOST_OFFERS];
    uint32_t count = MOST_OFFERS;
    for (uint32_t place = 0; place < count; place++)
        offers[place] = (MatrixOffer){.type = MATRIX_PROPERTIES_TYPE};
    const int threads = fixed_subgroup_size(list, device);
    if (!threads || !list_offers || list_offers(device, &count, offers) < VK_SUCCESS)
        return (MatrixShape){0};
    /* Each side is 16 or 8; the bits of `narrow` say which, so larger shapes come first. */
    for (int narrow = 0; narrow < 8; narrow++) {
        const MatrixShape shape = {16 >> (narrow & 1), 16 >> (narrow >> 1 & 1), 16 >> (narrow >> 2), threads};
        if (shape.m * shape.n >= 2 * threads && is_offered(offers, count, &shape, TYPE_HALF) &&
            is_offered(offers, count, &shape, TYPE_FLOAT))
            return shape;
    }
    return (MatrixShape){0};
}

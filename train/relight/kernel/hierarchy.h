/* Builds a bounding volume hierarchy, on the host, by the surface area heuristic. */
#pragma once

#include <algorithm>
#include <numeric>
#include <vector>

#include "world.h"

/* Deeper nodes are halved, so that a tree of up to 2^20 items fits the stack of rays.h. */
constexpr int DEEPEST_FREE_SPLIT = 20;

inline Bounds joined(const Bounds &a, const Bounds &b)
{
    return {lower(a.low, b.low), upper(a.high, b.high)};
}

inline float half_area(const Bounds &bounds)
{
    const Vec size = bounds.high - bounds.low;
    return size.x * size.y + size.y * size.z + size.z * size.x;
}

inline void sort_along(Vec axis, const Bounds *items, int *order, int count)
{
    std::stable_sort(order, order + count, [&](int a, int b) {
        return dot(items[a].low + items[a].high, axis) < dot(items[b].low + items[b].high, axis);
    });
}

/* Arranges `order` for the cheapest split, and returns how many items go first. */
inline int split_items(const Bounds *items, int *order, int count)
{
    std::vector<float> rest_costs(count);
    float best_cost = ENDLESS;
    Vec best_axis = {1, 0, 0};
    int best_split = count / 2;
    for (const Vec axis : {Vec{1, 0, 0}, Vec{0, 1, 0}, Vec{0, 0, 1}}) {
        sort_along(axis, items, order, count);
        Bounds rest = items[order[count - 1]];
        for (int i = count - 1; i > 0; i--) {
            rest = joined(rest, items[order[i]]);
            rest_costs[i] = half_area(rest) * (float)(count - i);
        }
        Bounds first = items[order[0]];
        for (int i = 1; i < count; i++) {
            const float cost = half_area(first) * (float)i + rest_costs[i];
            if (cost < best_cost) {
                best_cost = cost;
                best_axis = axis;
                best_split = i;
            }
            first = joined(first, items[order[i]]);
        }
    }
    sort_along(best_axis, items, order, count);
    return best_split;
}

/* Writes max(count - 1, 1) nodes. A lone item is both children of the root. */
inline void build_hierarchy(const Bounds *items, int count, Node *nodes)
{
    struct Span {
        int node, first, count, depth;
    };
    if (count == 1) {
        nodes[0] = {{items[0], items[0]}, {~0, ~0}};
        return;
    }
    std::vector<int> order(count);
    std::iota(order.begin(), order.end(), 0);
    std::vector<Span> waiting = {{0, 0, count, 0}};
    for (int used = 1; !waiting.empty();) {
        const Span span = waiting.back();
        waiting.pop_back();
        const bool is_free = span.count > 2 && span.depth < DEEPEST_FREE_SPLIT;
        const int split = is_free ? split_items(items, &order[span.first], span.count) : span.count / 2;
        const int edges[] = {span.first, span.first + split, span.first + span.count};
        for (int side = 0; side < 2; side++) {
            const int first = edges[side];
            const int size = edges[side + 1] - first;
            Bounds bounds = items[order[first]];
            for (int i = 1; i < size; i++)
                bounds = joined(bounds, items[order[first + i]]);
            nodes[span.node].bounds[side] = bounds;
            nodes[span.node].children[side] = size == 1 ? ~order[first] : used;
            if (size > 1)
                waiting.push_back({used++, first, size, span.depth + 1});
        }
    }
}

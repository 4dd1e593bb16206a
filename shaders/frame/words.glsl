/* Narrow stores are an optional feature, so neighbouring invocations pool their samples into words. */

shared uvec3 pooled[gl_WorkGroupSize.x * gl_WorkGroupSize.y];

bool starts_word(ivec2 position, int bytes)
{
    return (position.x * bytes & 3) == 0;
}

/* The whole workgroup calls this, once. The result is for invocations that start a word. */
uvec3 pool_words(uvec3 samples, ivec2 position, int bytes)
{
    pooled[gl_LocalInvocationIndex] = samples;
    barrier();
    if (starts_word(position, bytes))
        for (int i = 1; i < 4 / bytes; i++)
            samples |= pooled[gl_LocalInvocationIndex + i] << 8 * bytes * i;
    return samples;
}

/* The result replaces the source. Only this workgroup reads these words, and it has done so by now. */
void store_samples(uvec3 samples, ivec2 position, bool is_inside, bool has_first, bool has_others)
{
    const uvec3 words = pool_words(samples, position, SAMPLE_BYTES);
    if (!is_inside || !starts_word(position, SAMPLE_BYTES))
        return;
    const int column = position.x * SAMPLE_BYTES >> 2;
    if (has_first)
        plane_0[element(0, column, position.y)] = words.x;
    if (has_others) {
        plane_1[element(1, column, position.y)] = words.y;
        plane_2[element(2, column, position.y)] = words.z;
    }
}

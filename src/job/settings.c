#include "job/settings.h"

void settings_init(JobSettings *settings)
{
    const FilterOptions filter = filter_defaults();
    *settings = (JobSettings){
        .source = {.input = INPUT_DEFAULTS, .start_number = NOT_GIVEN, .scene_cut = filter.scene_cut},
        .look = filter.look,
        .checkpoint_seconds = 60,
        .chunk = NOT_GIVEN,
        .queue_depth = filter.queue_depth,
    };
}

bool settings_is_sequence(const JobSettings *settings, const char *path)
{
    return settings->source.sequence && media_is_pattern(path);
}

OutputOptions settings_output(const JobSettings *settings)
{
    OutputOptions options = {.format = settings->format,
                             .codec = settings->codec,
                             .pixel_format = settings->pix_fmt,
                             .crf = settings->crf,
                             .encoder_options = settings->encoder_options,
                             .compare = settings->compare,
                             .overwrite = settings->overwrite,
                             .unchanged = settings->look.intensity == 0};
    while (settings->encoder_options[options.encoder_option_count])
        options.encoder_option_count++;
    return options;
}

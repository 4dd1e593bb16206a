# Turns the catalogue into one macro call a model, for src/lib/model/builtin.c. `folder` holds the files.
/^#/ || !NF { next }
{
    summary = $8
    for (word = 9; word <= NF; word++)
        summary = summary " " $word
    printf "BUILTIN(weights_%d, \"%s/%s\", \"%s\", %d, %d, %d, SIGNAL_%s, \"%s\", \"%s\")\n", NR, folder, $6,
        $1, $2, $3, $4, toupper($5), $7, summary
}

# Turns the catalogue into one macro call a model, for src/lib/model/builtin.c. `folder` holds the files.
/^#/ || !NF { next }
{
    summary = $7
    for (word = 8; word <= NF; word++)
        summary = summary " " $word
    printf "BUILTIN(weights_%d, \"%s/%s\", \"%s\", %d, %d, %d, \"%s\", \"%s\")\n", NR, folder, $5, $1, $2, $3, $4, $6, summary
}

# Finishes clang's PTX: gives each entry the bounds that its LAUNCH_BOUNDS comment names, and sets the PTX
# version, since clang stops short of the one that the FP8 mma.sync needs.
/^\.version / { $2 = version }
/\.entry / { in_header = 1 }
in_header && /^\{/ { in_header = 0; holding = 1; held = "" }
holding && $1 == "//" && $2 == "bounds" {
    printf ".maxntid %d, 1, 1\n.minnctapersm %d\n%s", $3, $4, held
    holding = 0
    next
}
holding { held = held $0 "\n"; next }
!/^[ \t]*(\/\/|$)/ { print }

# Usage: awk -f check-overrides.awk overrides.h PAPI'S FILE...
# An override renames something in one of PAPI's files. Were that name gone from the file, all would
# still compile, and the override would be lost in silence.

NR == FNR {
    if ($1 == "#ifdef" && sub(/^PMUD_BEFORE_/, "", $2))
        file = $2 ".c"
    else if ($1 == "#define" && file != "") {
        sub(/\(.*/, "", $2)
        missing[file ": " $2] = 1
    }
    next
}

FNR == 1 {
    file = FILENAME
    sub(/.*\//, "", file)
    gsub(/-/, "_", file)
}

# Leaves out most comments.
!/^[ \t]*(\/\*.*[^;{]$|\* |\*\t|\*$|\/\/)/ {
    count = split($0, words, /[^A-Za-z0-9_]+/)
    for (i = 1; i <= count; i++)
        delete missing[file ": " words[i]]
}

END {
    for (name in missing) {
        print name " is not in this PAPI's file, and pmudirect overrides it there" >"/dev/stderr"
        status = 1
    }
    exit status
}

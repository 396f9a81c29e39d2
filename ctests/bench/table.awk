# Usage: awk -v title=MACHINE -v short=FILE -f table.awk <LINES
# Reads lines of COLUMN, GROUP, MEASURE and VALUE, and prints each cell's least value. Columns of
# ours show how many times cheaper they are than the cheapest peer. Each row in which one of them is
# under twice as cheap is added to FILE.

function is_peer(column) {
    return column ~ /^(PAPI|Cachegrind|Callgrind)/
}

function is_number(value) {
    return value ~ /^-?[0-9]+$/
}

function cheapest_peer(row,    c, value, least) {
    least = ""
    for (c = 1; c <= column_count; c++) {
        value = cell[columns[c], row]
        if (is_peer(columns[c]) && is_number(value) && (least == "" || value + 0 < least + 0))
            least = value
    }
    return least
}

function print_row(r,    peer, c, value, ratio, behind) {
    peer = cheapest_peer(groups[r] SUBSEP measures[r])
    printf "%-12s %-38s", groups[r] == groups[r - 1] ? "" : groups[r], measures[r]
    for (c = 1; c <= column_count; c++) {
        value = cell[columns[c], groups[r], measures[r]]
        printf " %11s", value
        if (is_peer(columns[c]))
            continue
        ratio = peer + 0 > 0 && is_number(value) && value + 0 > 0 ? sprintf("%.2fx", peer / value) : ""
        printf " %10s", ratio != "" ? "(" ratio ")" : ""
        if (peer != "" && (value == "fails" || (ratio != "" && peer / value < 2)))
            behind = behind "; " columns[c] " " (ratio != "" ? ratio : value)
    }
    print ""
    if (behind != "")
        printf "%s\t%s: %s: %s\n", title, groups[r], measures[r], substr(behind, 3) >>short
}

BEGIN { FS = "\t" }

NF != 4 {
    print >"/dev/stderr"
    failed = 1
    next
}

!($1 in column_seen) {
    column_seen[$1]
    columns[++column_count] = $1
}

!(($2, $3) in row_seen) {
    row_seen[$2, $3]
    groups[++rows] = $2
    measures[rows] = $3
}

!is_number(cell[$1, $2, $3]) || (is_number($4) && $4 + 0 < cell[$1, $2, $3] + 0) {
    cell[$1, $2, $3] = $4
}

END {
    printf "%51s", ""
    for (c = 1; c <= column_count; c++)
        printf is_peer(columns[c]) ? " %11s" : " %22s", columns[c]
    print ""
    for (r = 1; r <= rows; r++)
        print_row(r)
    exit failed
}

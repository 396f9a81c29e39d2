#include "src/base/spelling.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#define LONGEST 100
#define MOST_SLIPS 3
#define FAR 1000

static const char *skip_prefixes(const char *name)
{
    const char *after_pmu = strstr(name, "::");

    if (after_pmu != NULL)
        name = after_pmu + strspn(after_pmu, ":");
    return strncasecmp(name, "PAPI_", strlen("PAPI_")) == 0 ? name + strlen("PAPI_") : name;
}

/* Moves on to the next word, and gives this one's length. */
static size_t take_word(const char **name, char word[LONGEST])
{
    const size_t whole = strcspn(*name, ":."), length = MIN(whole, LONGEST);

    for (size_t i = 0; i < length; i++)
        word[i] = (char)((*name)[i] == '-' ? '_' : toupper((unsigned char)(*name)[i]));
    *name += whole + ((*name)[whole] != '\0');
    return length;
}

/* Letters added, dropped, changed, or swapped with their neighbours, in the next word of each. */
static unsigned count_slips(const char **typed_name, const char **known_name)
{
    char typed[LONGEST], known[LONGEST];
    const size_t rows = take_word(typed_name, typed), columns = take_word(known_name, known);
    unsigned char slips[LONGEST + 1][LONGEST + 1];

    if (MAX(rows, columns) - MIN(rows, columns) > MOST_SLIPS)
        return FAR;
    for (size_t i = 0; i <= rows; i++)
        for (size_t j = 0; j <= columns; j++) {
            int least = (int)(i + j);

            if (i > 0 && j > 0)
                least = MIN(MIN(slips[i - 1][j], slips[i][j - 1]) + 1,
                            slips[i - 1][j - 1] + (typed[i - 1] != known[j - 1]));
            if (i > 1 && j > 1 && typed[i - 1] == known[j - 2] && typed[i - 2] == known[j - 1])
                least = MIN(least, slips[i - 2][j - 2] + 1);
            slips[i][j] = (unsigned char)least;
        }
    return slips[rows][columns] <= MIN(rows / 3, MOST_SLIPS) ? slips[rows][columns] : FAR;
}

bool pmud_guess_consider(struct pmud_guess *guess, const char *candidate)
{
    const char *typed = skip_prefixes(guess->typed), *known = skip_prefixes(candidate);
    unsigned slips = count_slips(&typed, &known), words = 1;

    if (slips == FAR)
        return false;
    const unsigned in_mask = *typed != '\0' && *known != '\0' ? count_slips(&typed, &known) : FAR;
    if (in_mask != FAR) {
        slips += in_mask;
        words++;
    }
    if (strcasecmp(candidate, guess->typed) != 0 &&
        (words > guess->words || (words == guess->words && slips < guess->slips))) {
        snprintf(guess->best, sizeof guess->best, "%.100s", candidate);
        guess->words = words;
        guess->slips = slips;
    }
    return true;
}

size_t pmud_length_of_item(const char *list)
{
    size_t length = 0;

    for (bool in_terms = false; list[length] != '\0' && (list[length] != ',' || in_terms); length++)
        in_terms ^= list[length] == '/' && (in_terms || strchr(list + length + 1, '/') != NULL);
    return length;
}

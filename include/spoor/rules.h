/*
 * Models of outside functions: what they read, write, return and let in. They are data, in the
 * files of the rules folder; docs/rules.md has the language. A rule is a prototype and clauses:
 *
 *	read(fd, buf, n): input file buf; writes buf n; returns -1 n
 *
 * Loaded rules never change, and any thread may read them.
 */
#ifndef SPOOR_RULES_H
#define SPOOR_RULES_H

#include "spoor/domain.h"

/* Each verb, with its operands: w is a word, v a value, and a capital may be left out. */
/* clang-format off */
#define VERBS(X) \
	X(VERB_INPUT, "input", "wv")	     /* ATTACKER fills this buffer, or gives this result */ \
	X(VERB_CALLBACK, "callback", "vwV")  /* calls this; ATTACKER gives its parameter N (from 1) */ \
	X(VERB_FLOWS, "flows", "vv")	     /* what is in the first gets into the second */ \
	X(VERB_CLEANS, "cleans", "vW")	     /* this is safe afterwards, for CLASS or for all */ \
	X(VERB_READS, "reads", "vvV")	     /* this many bytes, times the third */ \
	X(VERB_WRITES, "writes", "vvV")	     /* likewise */ \
	X(VERB_STORES, "stores", "vv")	     /* here a count up to the second, or its result's length */ \
	X(VERB_FILLS, "fills", "vv")	     /* what it writes is this character, repeated */ \
	X(VERB_STRING, "string", "vV")	     /* reads up to a terminator, or this many characters */ \
	X(VERB_COPIES, "copies", "vvV")	     /* to the first the second string, padded or cut to N */ \
	X(VERB_APPENDS, "appends", "vvV")    /* to the first the second string, or N of it */ \
	X(VERB_TERMINATES, "terminates", "v") /* leaves a string in this buffer */ \
	X(VERB_PRINTS, "prints", "vV")	     /* a printf format, and the buffer that it fills */ \
	X(VERB_SCANS, "scans", "v")	     /* a scanf format */ \
	X(VERB_WIDE, "wide", "")	     /* this rule counts wchar_t, not bytes */ \
	X(VERB_LENGTH, "length", "v")	     /* returns this string's length */ \
	X(VERB_RETURNS, "returns", "vV")     /* this value, or one from the first to the second */ \
	X(VERB_MAGNITUDE, "magnitude", "v")  /* returns this number without its sign */ \
	X(VERB_CHECKED, "checked", "w")	     /* does this to two numbers, stores it, says if it overflowed */ \
	X(VERB_WITHIN, "within", "v")	     /* returns a pointer into this buffer */ \
	X(VERB_NULLABLE, "nullable", "")     /* may return NULL */ \
	X(VERB_ARBITRARY, "arbitrary", "")   /* can really return any value in its range */ \
	X(VERB_ALLOCATES, "allocates", "wVV") /* a KIND of resource, of this size, times the third */ \
	X(VERB_ZEROES, "zeroes", "")	     /* what it allocates is zeroed */ \
	X(VERB_RELEASES, "releases", "wv")   /* a KIND of resource */ \
	X(VERB_USES, "uses", "v")	     /* dereferences this handle */ \
	X(VERB_IGNORES, "ignores", "v")	     /* neither reads nor writes through this pointer */ \
	X(VERB_KEEPS, "keeps", "v")	     /* holds on to this pointer */ \
	X(VERB_HOLDS, "holds", "vv")	     /* this smart pointer now owns the second */ \
	X(VERB_UNWRAPS, "unwraps", "v")	     /* returns what this smart pointer owns */ \
	X(VERB_GIVES_UP, "gives-up", "v")    /* the same, and it then owns nothing */ \
	X(VERB_DROPS, "drops", "v")	     /* frees what this container or smart pointer holds */ \
	X(VERB_SIZES, "sizes", "vV")	     /* this container now has what the second gives, or nothing */ \
	X(VERB_GROWS, "grows", "v")	     /* it now has one more */ \
	X(VERB_RESERVES, "reserves", "v")    /* it has room to grow in */ \
	X(VERB_CUTS, "cuts", "v")	     /* returns a string of at most this length */ \
	X(VERB_GUARDS, "guards", "v")	     /* returns only if this index is within the container */ \
	X(VERB_COUNTS, "counts", "v")	     /* returns how many it has */ \
	X(VERB_IS_EMPTY, "is-empty", "v")    /* returns whether it has none */ \
	X(VERB_ELEMENT, "element", "vV")     /* returns the address of its element N, or of the first */ \
	X(VERB_FROM_END, "from-end", "vv")   /* returns the address N elements before its end */ \
	X(VERB_RANGED, "ranged", "v")	     /* sizes count this one's elements, or are where it ends */ \
	X(VERB_EXITS, "exits", "")	     /* does not return */ \
	X(VERB_ASSERTS, "asserts", "")	     /* reports an assertion that has failed */ \
	X(VERB_SINK, "sink", "wv")	     /* this is obeyed, as a command or a path is */ \
	X(VERB_CHECKS, "checks", "v")	     /* looks at this path without opening it */ \
	X(VERB_LOOKUP, "lookup", "v")	     /* returns the function of this name */ \
	X(VERB_SECRET, "secret", "v")	     /* this is a key or password */ \
	X(VERB_WEAK, "weak", "wVV")	     /* has this flaw: always, or if the first equals the second */ \
	X(VERB_MUST_CHECK, "must-check", "") /* ignoring the result is a flaw */
#define AS_VERB(constant, word, operands) constant,
enum verb { VERBS(AS_VERB) VERB_COUNT };
/* clang-format on */

enum operand_kind {
	OPERAND_NONE,
	OPERAND_PARAM,	/* number is its index, from 0 */
	OPERAND_REST,	/* "...": every argument from that index on */
	OPERAND_RESULT, /* "return" */
	OPERAND_NUMBER,
	OPERAND_WORD,
};

struct operand {
	enum operand_kind kind;
	int64_t number;
	const char *word;
};

struct clause {
	enum verb verb;
	struct operand operands[3];
	enum attacker attacker; /* of input and callback */
};

struct rule {
	const char *name;
	VEC(struct clause) clauses;
};

struct rules;
int rules_load(struct rules **out); /* the built-in files, and the user's */
/* Adds the rules in `text`; one for a name that has a rule replaces it. */
int rules_add(struct rules *rules, const char *origin, const char *text);
void rules_free(struct rules *rules);

const struct rule *rules_find(const struct rules *rules, const char *function);
const struct clause *rule_clause(const struct rule *rule, enum verb verb); /* accepts NULL */
/* False for a rule that only marks a function as weak, or as a sink. Accepts NULL. */
bool rule_says_what_moves(const struct rule *rule);

#endif

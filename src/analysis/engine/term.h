/*
 * Symbolic values. Every number and every pointer is a term: a constant plus a few symbols, each
 * with a factor. A pointer is its object's address plus an offset, so `p + 4 <= end` and `i < n`
 * are facts of one kind. What is not linear becomes a derived symbol, which remembers its operands.
 *
 * Terms and derived symbols are interned, so equal values are equal pointers.
 */
#ifndef ENGINE_TERM_H
#define ENGINE_TERM_H

#include "spoor/domain.h"
#include "spoor/graph.h"

/* Holds any C integer, and sums and products of a few. */
typedef __int128 wide;
#define ENDLESS ((wide)1 << 100)

struct range {
	wide low, high;
};

/* A function as called from one chain of calls. The root of a run has no parent. */
struct context {
	const struct context *parent;
	const struct ir_stmt *call; /* in the parent */
	const struct function *function;
	const struct ir_body *body;
	const struct layout *layout;
	uint32_t depth;
	bool has_returned;	   /* from the call that was last followed */
	const struct value *given; /* all arguments, while a variadic call is being followed */
	struct symbol **objects;   /* for each variable that lives in memory, once it is used */
};

/* A place in a run. */
struct site {
	const struct context *context;
	struct ir_position position;
	const struct ir_stmt *stmt; /* NULL at a block's exit */
	const struct ir_expr *expr; /* NULL for the whole statement */
};

enum symbol_kind {
	SYMBOL_PARAM,
	SYMBOL_LOAD,	/* what memory held at `a` */
	SYMBOL_RESULT,	/* of a call that was not followed */
	SYMBOL_DERIVED, /* a op b */
	SYMBOL_LENGTH,	/* of the string at `a` */
	SYMBOL_MERGE,	/* one of two values, where paths meet; `b` if one is a product */
	SYMBOL_COUNTER, /* the same, in even steps; up to `a`, if that is a raw number */
	SYMBOL_OBJECT,	/* the address of something that the run saw made */
	SYMBOL_CONTENT, /* one version of the bytes behind an address */
	SYMBOL_UNSET,
	SYMBOL_LOST, /* by the parser */
};

enum storage {
	STORAGE_UNKNOWN,
	STORAGE_STACK,
	STORAGE_HEAP,
	STORAGE_GLOBAL,
	STORAGE_LITERAL,
	STORAGE_CODE,
};

enum fill { FILL_UNKNOWN, FILL_ZERO, FILL_UNSET };

/* A set of the root's parameters, by number. Late ones share a bit, and so do all globals. */
typedef uint32_t inputs;
#define INPUT_PARAM(number) ((inputs)1 << MIN(number, 30))
#define INPUT_GLOBALS ((inputs)1 << 31)

struct symbol {
	uint32_t id;
	uint32_t age; /* the id of the newest symbol that it is made from, or its own */
	enum symbol_kind kind;
	struct range range;
	const struct term *term; /* of this symbol alone */
	struct site site;	 /* where it first appeared */
	const char *name;	 /* of the first variable to hold it */
	inputs inputs;		 /* what the root's caller decides about it */
	enum attacker attacker;	 /* who can influence it */
	/*
	 * It can really be any value that the facts allow: it is fresh input, or random. Only such
	 * values prove a flaw; for any other, the facts may merely be all that we know.
	 */
	bool chosen;
	/* Content written by code that the run did not see; or a result of code that nobody has. */
	bool foreign;
	const struct site *vetted;   /* a check on it that the facts do not capture */
	const struct symbol *source; /* the input that it was made from, if it is not one itself */
	const struct rawness *raw;   /* how well it was checked before the run began */
	struct symbol *twin;	     /* an earlier load of the same field of the same input */
	const struct symbol *walked; /* of a counter: the string that ends its loop */
	const struct junction *junction; /* of a flag: the paths whose meeting made it */
	bool measures; /* it has a part in the size of an allocation, or a callee has tested it */

	enum ir_op op;
	uint8_t named_at; /* the depth of that variable's function */
	uint8_t nesting;  /* of derived symbols, with this one */
	const struct term *a, *b;
	const struct ir_type *type;

	/* Of an address: */
	bool is_address;
	enum storage storage;
	const struct term *extent; /* in bytes; NULL if not known */
	struct symbol *content;	   /* its first */
	const char *resource;	   /* what kind must be released */
	const char *literal;
	const struct function *code;
	const struct global *global;
	const struct ir_variable *variable;
	const char *built_by; /* the name of its constructor */
	bool roomy;	      /* as a container: room was reserved in it */
	bool muddled;	      /* where paths met, we lost track of what was stored in it */
	bool escaped;	      /* code that we do not follow may know it */
	bool may_fail;	      /* it is the result of a call that returns NULL on failure */
	bool tested;	      /* by some branch */
	bool weighed; /* by a test with a division, as is done to rule out that a product overflows
		       */
	bool written; /* as a cursor */
	bool is_text; /* its characters are tested for a terminator */
	bool rounded; /* its low bits, or those of its distance from another, have been looked at */
	const struct site *sifted; /* a test of one byte's range; also of content copied from it */
	const struct handover *handovers; /* where in it functions that check were asked to look */
	struct limit *limits;		  /* what the code takes for its end */

	/* Of content: */
	enum fill fill;
	struct range span; /* if there is an outer one, the offsets that this one is for */
	struct symbol *outer;
	const struct copy *copy; /* if its bytes are those of some input */
	uint16_t cleaned;	 /* for these attack classes */
	bool pieced; /* a string was cut, joined or handed down, so its least length is not known */

	bool bounded;  /* some path has a fact about it alone */
	uint32_t mark; /* scratch, for traversals */
};

enum { TERM_PARTS = 6 };
#define FACTOR_MAX ((int64_t)1 << 40)

struct part {
	struct symbol *symbol;
	int64_t factor;
};

/* A term being worked on. Its parts are in the order of their symbols' ids. */
struct sum {
	wide constant;
	int count;
	struct part parts[TERM_PARTS];
};

struct term {
	wide constant;
	uint32_t id;
	int count;
	uint64_t mask; /* a bit for each symbol, by id */
	struct part parts[];
};

/* The terms and symbols of one run. */
struct terms {
	struct arena arena;
	struct term_slot *slots;
	size_t slot_count;
	const struct term *constants[64]; /* a cache */
	uint32_t term_count, symbol_count, marks;
	struct map named; /* interned symbols */
};

void terms_free(struct terms *terms);

struct symbol *symbol_new(struct terms *terms, enum symbol_kind kind, struct range range);
/* The symbol for this key; `*made` says whether the caller must fill it in. */
struct symbol *symbol_intern(bool *made, struct terms *terms, enum symbol_kind kind, const void *a,
			     const void *b, int64_t detail);
/* Makes `symbol` as old, as dependent and as tainted as what `from` is made of. */
void symbol_inherit(struct symbol *symbol, const struct term *from);

/* sum += factor * term. False if the result is too large to hold. */
bool sum_add(struct sum *sum, const struct term *term, wide factor);
bool sum_scale(struct sum *sum, wide factor);

const struct term *term_intern(struct terms *terms, const struct sum *sum);
const struct term *term_find(const struct terms *terms, const struct sum *sum); /* or NULL */
const struct term *term_constant(struct terms *terms, wide value);
const struct term *term_shift(struct terms *terms, const struct term *term, wide by);
/* a + factor * b; NULL if either is NULL or the result is too large. */
const struct term *term_add(struct terms *terms, const struct term *a, const struct term *b,
			    wide factor);
const struct term *term_scale(struct terms *terms, const struct term *term, wide factor);
const struct term *term_divide(struct terms *terms, const struct term *term, wide by); /* exactly */

bool term_is(const struct term *term, wide constant);
bool term_parallel(const struct term *a, const struct term *b); /* they differ by a constant */
struct symbol *term_symbol(const struct term *term);		/* if it is just that, or NULL */
struct symbol *term_base(const struct term *term); /* the address that it is an offset from */
bool term_has_address(const struct term *term);
bool term_is_chosen(const struct term *term); /* every symbol in it is */
enum attacker term_attacker(const struct term *term);
inputs term_inputs(const struct term *term);
uint32_t term_age(const struct term *term);

#define term_each(item, term) \
	for (const struct part *item = (term)->parts; item < (term)->parts + (term)->count; item++)

#define ANY_NUMBER ((struct range){ -ENDLESS, ENDLESS })
#define ANY_ADDRESS ((struct range){ 0, (wide)1 << 47 })

wide wide_floor(wide a, wide b); /* a / b, rounded down, for b > 0 */
struct range range_of_type(const struct ir_type *type);
struct range range_hull(struct range a, struct range b);
struct range range_times(struct range a, struct range b);
/* The values that `a op b` can take, where they are narrower than its type. */
struct range range_of_operation(enum ir_op op, struct range a, struct range b);
bool range_within(struct range inner, struct range outer);
bool range_has(struct range range, wide value);

/* The prover's inner loop is made of these. */

/* Saturates at ENDLESS. */
static inline wide wide_times(wide a, wide b)
{
	wide product;

	if (a == (int64_t)a && b == (int32_t)b)
		return a * b;
	if (!a || !b)
		return 0;
	if (__builtin_mul_overflow(a, b, &product))
		return (a < 0) == (b < 0) ? ENDLESS : -ENDLESS;
	return MAX(-ENDLESS, MIN(product, ENDLESS));
}

static inline struct range range_meet(struct range a, struct range b)
{
	return (struct range){ MAX(a.low, b.low), MIN(a.high, b.high) };
}

static inline uint64_t symbol_bit(const struct symbol *symbol)
{
	return (uint64_t)1 << (symbol->id % 64);
}

static inline struct sum sum_of(const struct term *term)
{
	struct sum sum;

	sum.constant = term->constant;
	sum.count = term->count;
	for (int i = 0; i < term->count; i++)
		sum.parts[i] = term->parts[i];
	return sum;
}

/* out = sum + factor * term, where `out` is not `sum`. False if the result is too large to hold. */
static inline bool sum_combine(struct sum *out, const struct sum *sum, const struct term *term,
			       wide factor)
{
	const struct part *own = sum->parts, *end = own + sum->count;
	int count = 0;

	if (term->count && (factor > FACTOR_MAX || factor < -FACTOR_MAX))
		return false;
	term_each(part, term) {
		int64_t total;

		for (; own < end && own->symbol->id < part->symbol->id; own++) {
			if (count == TERM_PARTS)
				return false;
			out->parts[count++] = *own;
		}
		int64_t had = 0;

		if (own < end && own->symbol == part->symbol)
			had = (own++)->factor;
		if (__builtin_mul_overflow((int64_t)factor, part->factor, &total) ||
		    __builtin_add_overflow(total, had, &total))
			return false;
		if (total > FACTOR_MAX || total < -FACTOR_MAX || (total && count == TERM_PARTS))
			return false;
		if (total)
			out->parts[count++] = (struct part){ part->symbol, total };
	}
	if (count + (end - own) > TERM_PARTS)
		return false;
	while (own < end)
		out->parts[count++] = *own++;
	out->count = count;
	out->constant = sum->constant + (term->constant ? wide_times(factor, term->constant) : 0);
	return out->constant > -ENDLESS / 2 && out->constant < ENDLESS / 2;
}

static inline int64_t factor_in(const struct part *parts, int count, const struct symbol *symbol)
{
	for (int i = 0; i < count; i++)
		if (parts[i].symbol == symbol)
			return parts[i].factor;
	return 0;
}

static inline int64_t sum_factor(const struct sum *sum, const struct symbol *symbol)
{
	return factor_in(sum->parts, sum->count, symbol);
}

static inline int64_t term_factor(const struct term *term, const struct symbol *symbol)
{
	return factor_in(term->parts, term->count, symbol);
}

#endif

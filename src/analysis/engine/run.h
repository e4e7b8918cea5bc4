/*
 * One run of the abstract interpreter: it walks a root function from unknown arguments, follows
 * calls where that pays, and notes what it sees at each operation that could go wrong.
 */
#ifndef ENGINE_RUN_H
#define ENGINE_RUN_H

#include <stdlib.h>

#include "../raw/raw.h"
#include "state.h"
#include "survey.h"

enum { NEAR_MISS = 16 }; /* an excess of so few bytes looks like a slip in a bound */

/* Of a trial, in rising order of concern. It is blind where nothing says what would be safe. */
enum ruling { RULING_NONE, RULING_SAFE, RULING_BLIND, RULING_POSSIBLE };

/* What the run saw at one operation, on one path. */
struct sighting {
	enum fault fault;
	enum outcome outcome;
	struct site site;
	const struct turn *trail;
	const struct term *measure;   /* what decides it; may be NULL */
	const struct symbol *culprit; /* the value to blame; may be NULL */
	const struct origin *origin;  /* an earlier event that it depends on */
	inputs inputs;
	enum attacker attacker;
	bool damaged, minor;
	bool is_raw;	       /* it rests on input that was stored elsewhere */
	bool is_firm;	       /* as in struct observation */
	bool is_index;	       /* the access has a fixed size, so its place is what goes wrong */
	bool is_refuted;       /* no numbers were found for which it goes wrong */
	const char *object;    /* the buffer or resource, in words */
	const char *extent;    /* its size or end */
	const char *condition; /* when it goes wrong */
	/* For a doubt: the value that might make it safe, or else the check that might. */
	const struct symbol *unknown;
	const struct site *check;
	int64_t offset;		       /* as in struct observation */
	const struct pending *pending; /* it is settled when the run ends */
	const struct need *need;
	enum ruling ruling;
};

struct run {
	struct analysis *analysis;
	const struct plan *plan;
	const struct function *root;
	struct terms terms;
	struct map contexts, taints;
	struct site site; /* of the statement or exit being run */
	const struct ir_block *block;
	long steps;
	bool exhausted;
	bool unsettled;	      /* some loop's invariant was not established */
	bool crowded;	      /* paths over different objects had to be merged */
	bool damaged;	      /* some path went through code that the parser lost */
	bool arrived;	      /* at the plan's line */
	uint16_t passed_over; /* the classes for which a call was worth following, but cost too much
			       */
	struct symbol **params;
	inputs ever_released;
	bool lends_result; /* on some path, what is returned is not the caller's to release */
	int loop_depth;
	uint32_t guesses_at_call; /* when the root made the call that is being followed */
	uint32_t effects_seen;	  /* counts calls and stores that may change the world outside */
	VEC(struct sighting) sightings;
	uint16_t *examined; /* a set of classes for each statement of the root, and one for its
			       exits */
	struct summary *summary;
	states all, spare;
};

/* run.c */

extern const struct summary summary_unknown; /* of a function that may do anything */
void summary_widen(struct summary *summary, const struct summary *other);
void summary_add_return(struct run *run, struct state *state);
/* What a library passes its root is then all that the parameters ever hold. */
bool run_is_only_a_handler(const struct run *run);

/* walk.c */

struct context *run_context(struct run *run, const struct function *function);
/* Runs the current context's body. Takes over `entry`, and gives the states that return. */
states run_body(struct run *run, struct state *entry);
bool run_spend(struct run *run, long cost); /* false once the budget is gone */
bool run_is_thrifty(const struct run *run); /* half of it is, so precision must give way */
size_t run_paths(const struct run *run);

/* eval.c */

struct site run_site(const struct run *run, const struct ir_expr *expr);
const struct origin *run_origin(struct run *run, const struct state *state,
				const struct ir_expr *expr);
/* What a helper does may turn on state that only its caller knows, so its guesses count against it.
 */
const struct origin *run_outer_origin(struct run *run, const struct state *state);
const struct term *run_constant(struct run *run, wide value);
struct symbol *run_symbol(struct run *run, enum symbol_kind kind, const struct ir_type *type,
			  const struct ir_expr *expr);
struct symbol *run_object(struct run *run, enum storage storage, const struct term *extent,
			  enum fill fill);
enum entry_kind run_entry(const struct run *run); /* of its root */
enum attacker run_taint(struct run *run, const struct site *site, enum taint_level level);
bool type_is_bytes(const struct ir_type *type); /* a pointer to characters or void */
bool type_points_to(const struct ir_type *type, const char *prefix); /* of the target's name */
int64_t type_code(const struct ir_type *type); /* equal for scalars that hold the same values */
bool type_is_scalar(const struct ir_type *type);
bool variable_in_memory(const struct ir_variable *variable);

/* A record's value is its address. */
struct value eval(struct run *run, struct state *state, const struct ir_expr *expr);
struct place eval_place(struct run *run, struct state *state, const struct ir_expr *expr);
void eval_assign(struct run *run, struct state *state, const struct ir_expr *target,
		 struct value value);
void eval_set_variable(struct run *run, struct state *state, uint32_t variable, struct value value);
void eval_statement(struct run *run, struct state *state, const struct ir_stmt *stmt);

/* arithmetic.c */

struct value arithmetic(struct run *run, struct state *state, const struct ir_expr *expr,
			struct value a, struct value b);
struct value arithmetic_convert(struct run *run, struct state *state, struct value value,
				const struct ir_expr *cast);
const struct term *arithmetic_product(struct run *run, const struct term *a, const struct term *b);
const struct term *arithmetic_is_zero(struct run *run, const struct term *a,
				      const struct ir_type *type);
const struct term *arithmetic_quotient(struct run *run, struct state *state, const struct term *a,
				       int64_t by, const struct ir_type *type);

/* What a derived symbol is for these operands. False if that is not defined. */
bool arithmetic_fold(wide *out, const struct symbol *symbol, wide a, wide b);

/* Whether input can really drive the term to the ends of its type. */
bool term_is_wild(const struct term *term);

/* branch.c */

/* Sends `state` down the edges that it can take: out[i] is for edge i, or NULL. */
void branch_split(struct state **out, struct run *run, struct state *state,
		  const struct ir_block *block);
/* Adds a turn to the state's trail. */
void branch_note(struct run *run, struct state *state, const struct term *tested, bool taken,
		 bool guess);
/* Notes a check on these values that the facts cannot express. */
void branch_vet(struct run *run, const struct term *term, const struct ir_expr *check);

/* call.c and library.c */

struct invocation {
	const struct ir_stmt *stmt;
	const struct value *args;
	uint32_t count;
};

/* Takes over `state`, and adds those in which the call returns to `out`. */
void call_run(states *out, struct run *run, struct state *state, const struct ir_stmt *stmt);
/* NULL for a function in the root's own cycle, whose summary may not be made yet. */
const struct summary *call_summary(const struct run *run, const struct function *callee);
struct value call_unknown_result(struct run *run, const struct invocation *call);
bool call_is_on_planned_chain(const struct run *run); /* as the root always is */
/* Whether the run is where its plan's chain of calls ends. */
bool call_chain_is_complete(const struct run *run);
/* The one statement of the current function that the plan wants to get to, or NULL for all. */
const struct ir_stmt *call_goal(const struct run *run);
void call_finish(states *out, struct run *run, struct state *state, const struct ir_stmt *stmt,
		 struct value result);
void library_call(states *out, struct run *run, struct state *state, const struct invocation *call,
		  const struct rule *rule);

/* targets.c */

void targets_note_call(const struct invocation *call, const char *name); /* of a constructor */
/* The one that this call must go to, or NULL. `pointer` is what it calls through, if anything. */
const struct function *targets_choose(const struct run *run, const struct invocation *call,
				      const struct symbol *pointer, struct calls targets);
bool targets_are_open(const struct invocation *call); /* no object's class rules some out */

/* hooks.c. False, and `state` is not taken over, unless the call is of an allocator's hook. */
bool hook_call(states *out, struct run *run, struct state *state, const struct invocation *call);

bool hook_is_strlen(const struct state *state, const struct invocation *call,
		    const char *name); /* a project's own */

/* variadic.c. The same, for va_start() and va_arg() where the arguments are known. */
bool variadic_call(states *out, struct run *run, struct state *state, const struct invocation *call,
		   const char *name);
inputs further_inputs(const struct ir_body *body); /* those after its parameters */

/* checked.c. The same, for a rule with this clause, which may be NULL. */
bool checked_call(states *out, struct run *run, struct state *state, const struct invocation *call,
		  const struct clause *checked);

/* container.c. The container is the first argument. */

extern const struct ir_type container_pointer; /* to elements of a type that we do not know */

/* Returns for how many of the first arguments that is all that the call does. */
uint32_t container_change(struct run *run, struct state *state, const struct invocation *call,
			  const struct rule *rule);
/* With no term if the rule does not give one. */
struct value container_result(struct run *run, struct state *state, const struct invocation *call,
			      const struct rule *rule);

/* Of a string that a call gives back. */
void container_limit(struct run *run, struct state *state, const struct invocation *call,
		     struct value container, const struct term *most);
/* False for an algorithm whose iterators are no pointers. */
bool container_fits(const struct invocation *call, const struct rule *rule);

/* closure.c. These are for the calls of a std::function's methods, and pass over any other. */

#define CLOSURE_CALL "std::function::operator()"

bool closure_wrap(struct run *run, struct state *state, const struct invocation *call,
		  const char *name);
/* If what it holds is known, gives that and makes `call` a call of it. */
const struct function *closure_unwrap(struct run *run, struct state *state, struct invocation *call,
				      const char *name);

/* globals.c */

/* The values that a place can hold: fewer than its type's, if it is in a table that never changes.
 */
struct range globals_range(struct run *run, const struct place *place);

/* format.c */

/* Checks the arguments of a printf format, and gives the length printed, or NULL. */
const struct term *format_print(struct run *run, struct state *state, const struct invocation *call,
				uint32_t format, int unit);
void format_scan(struct run *run, struct state *state, const struct invocation *call,
		 uint32_t format, int unit, const struct symbol *source);

/* judge.c */

struct sighting sighting_at(struct run *run, const struct state *state, enum fault fault,
			    const struct ir_expr *expr);
void sighting_count(struct run *run, enum class_id class); /* an operation was examined */
void sighting_add(struct run *run, const struct sighting *sighting);
void sighting_refute(struct sighting *sighting); /* what seemed a flaw may be our own imprecision */
bool turn_tests_alone(const struct turn *turn,
		      const struct symbol *counter);	    /* or an earlier one */
const struct symbol *term_counter(const struct term *term); /* one that is in it, or NULL */
/* The operation goes wrong if `excess` is above 0. Fills in how likely that is, and why. */
void judge_excess(struct sighting *sighting, struct run *run, const facts *known,
		  const struct term *excess);
/* The same, where it is known to be possible and only who decides `measure` is in question. */
void judge_possible(struct sighting *sighting, const facts *known, const struct term *measure,
		    int direction);
/* It goes wrong on this path, because of what happened at `origin`. Can the path happen? */
void judge_certain(struct sighting *sighting, const struct origin *origin);

/* witness.c: whether numbers are found that agree with the facts and put `term` in `goal`. */
bool witness_exists(const facts *known, const struct term *term, struct range goal);

/* trust.c */

void trust_note(struct run *run, struct symbol *symbol, const struct ir_expr *expr);
enum grade trust_grade(const struct term *term, enum hazard hazard);
/* Revises a judgement that `term` may be zero, or above zero, by what is known of its origins. */
void trust_judge(struct sighting *sighting, const facts *known, const struct term *term,
		 enum hazard hazard);

/* The checks: bounds.c, cursor.c, endless.c, lifetime.c, numbers.c and sinks.c */

struct access {
	struct value pointer;
	const struct term *size; /* in bytes; NULL if not known */
	bool writes;
	const struct ir_expr *expr;
};

bool access_is_of_field(const struct access *access); /* as the pointer's own type describes it */
void check_access(struct run *run, struct state *state, const struct access *access);
void check_string(struct run *run, struct state *state, struct value pointer, int unit,
		  const struct ir_expr *expr);
bool cursor_names_end(const char *name);
/* False if the outcome of the comparison is of no use. */
bool cursor_note_comparison(struct run *run, const struct term *a, const struct term *b,
			    bool ordered);
/* Whether `a` is a cursor as it was given and `b` its end, which it cannot have passed yet. */
bool cursor_is_before_end(const struct term *a, const struct term *b);
/* A callee that is told how many bytes are really there shows where they end. */
void cursor_note_supply(struct run *run, const struct invocation *call,
			const struct ir_body *callee);
/* A function that was accused of passing its length is held to the one that a caller gives. */
void cursor_note_lengths_given(struct run *run, const struct invocation *call,
			       const struct ir_body *callee);
void cursor_pair_parameters(struct run *run, struct symbol *const *params);
void cursor_check(struct run *run, const struct state *state, const struct access *access);
bool cursor_has(struct run *run, const struct state *state, struct value pointer,
		const struct term *bytes);
bool cursor_is_limit(const struct symbol *cursor, const struct symbol *end);
/* A length in a field, which the program does not let go below zero. */
bool cursor_is_kept_length(const struct term *term);

/* In a buffer of unknown size, at a place that input gives and nothing checks. */
void trust_check_blind(struct run *run, const struct state *state, const struct access *access);
/* Of a buffer in a field or a global, as it was allocated elsewhere; or NULL. */
const struct term *kept_size(struct run *run, struct state *state, const struct symbol *base);
/* For such a size that is not fixed. False if it shows nothing either way. */
bool kept_check(struct run *run, const struct state *state, const struct access *access,
		const struct term *size);
/* In `line[strlen(line) - 1]`, a line that was just read may be empty, wherever it is kept. */
void check_last_character(struct run *run, const struct state *state, const struct access *access);
void check_shortfall(struct run *run, const struct state *state, const struct access *access);
/* The pointer is passed to a function that checks it, and whose result is used. */
void cursor_hand_over(struct run *run, struct value pointer);
void cursor_settle(struct run *run);

/* False if the pointer cannot be used at all. */
bool check_pointer(struct run *run, struct state *state, struct value pointer,
		   const struct ir_expr *expr);
void check_set(struct run *run, const struct state *state, const struct term *value,
	       const struct ir_expr *expr);
void check_release(struct run *run, struct state *state, struct value pointer,
		   const struct ir_expr *expr);
void check_return(struct run *run, const struct state *state, const struct ir_expr *expr);
void check_leaks(struct run *run, const struct state *state);
void check_divisor(struct run *run, struct state *state, struct value divisor,
		   const struct ir_expr *expr);
/* Whether `exact`, the result of `expr`, must be taken to wrap around. */
bool check_overflow(struct run *run, const struct state *state, const struct term *exact,
		    const struct ir_expr *expr);
void check_allocation(struct run *run, const struct state *state, struct value size, bool on_stack,
		      const struct ir_expr *expr);
void check_text(struct run *run, struct state *state, enum fault fault, struct value text,
		const struct ir_expr *expr);
void check_assertion(struct run *run, const struct state *state);
void check_end_of_input(struct run *run, const struct state *state, uint32_t head);
void check_progress(struct run *run, const struct invariant *invariant, const struct state *back,
		    const struct site *head);

/* rulings.c. Only a run whose plan has a trial calls these. */

void trial_step(struct run *run, struct state *state); /* before each statement and exit */
/* After the access has left its sighting. It is sized if its buffer's extent is known. */
void trial_access(struct run *run, const struct state *state, const struct access *access,
		  bool is_sized);
void trial_finish(struct run *run);

/* need.c */

/* NULL unless the access is through one of the root's parameters. */
const struct need *need_of(struct run *run, const facts *known, const struct access *access);
const struct need *need_join(struct arena *arena, const struct need *a, const struct need *b);
/* Judges what `callee` was seen to need against the arguments of this call. */
void need_play(struct run *run, struct state *state, const struct invocation *call,
	       const struct function *callee, const struct observation *seen);

/* words.c. These write to the run's arena, in the terms of the source. */

const char *words_expr(struct arena *arena, const struct ir_body *body, const struct ir_expr *expr);
const char *words_stmt(struct arena *arena, const struct ir_body *body, const struct ir_stmt *stmt);
const char *words_site(struct run *run, const struct site *site);
const char *words_symbol(struct run *run, const struct symbol *symbol);
const char *words_term(struct run *run, const struct term *term);
const char *words_positive(struct run *run, const struct term *term); /* "len > 64" */
const char *words_subject(struct run *run, const struct symbol *symbol);

/* report.c: turns the run's sightings into observations that outlive it. */
void report_run(struct survey *out, struct run *run);

#endif

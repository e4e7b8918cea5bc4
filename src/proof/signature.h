/* What a function's parameters are for, and how the repository's own code calls it. */
#ifndef PROOF_SIGNATURE_H
#define PROOF_SIGNATURE_H

#include "internal.h"

enum use {
	USE_NONE,  /* no driver can supply it */
	USE_BYTES, /* these six carry the input */
	USE_STRING,
	USE_PATH,
	USE_FILE,
	USE_DESCRIPTOR,
	USE_UNSIZED, /* bytes with no length */
	USE_SIZE,    /* of the bytes, as a number, a pointer to one, or a pointer to their end */
	USE_OUTPUT,
	USE_OUTPUT_SIZE,
	USE_SETTING, /* a string such as a mode */
	USE_NUMBER,
	USE_HANDLE,
	USE_NEW_HANDLE, /* where the function puts one */
	USE_CALLBACK,
	USE_ROOM, /* any other pointer */
};

struct argument {
	enum use use;
	const char *name; /* "" if it has none */
	const struct ir_type *type;
	/* What the repository passes: */
	VEC(int64_t) numbers;
	strings literals;
	bool computed;	  /* something other than a constant */
	bool null, local; /* a null pointer; the address of a variable */
};

struct signature {
	VEC(struct argument) arguments;
	bool callable, takes_input;
	bool parses; /* by its name */
};

struct signature signature_of(struct arena *arena, const struct function *function);
const char *signature_declaration(struct arena *arena, const struct function *function);
const char *type_in_c(const struct ir_type *type); /* every pointer is `void *` */
const char *record_of(const struct ir_type *type); /* that it points to, or NULL */

/* usage.c: a handle's life. They give NULL, or none, where the repository shows no way. */

bool is_a_user(const struct lab *lab, const struct function *caller, const struct function *of);
/* The best first. `with_input` prefers those that parse something. */
functions usage_makers(struct trial *trial, const char *record, bool with_input);
const struct function *usage_destroyer(struct trial *trial, const char *record);
/* What a user calls on the handle before it calls `function`. */
functions usage_before(struct trial *trial, const struct function *function, const char *record);
/* What the users of `function` go on to read from the handle. */
functions usage_after(struct trial *trial, const struct function *function, const char *record);

#endif

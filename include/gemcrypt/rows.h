/* SPDX-License-Identifier: GPL-2.0-only */
/* Helpers for what is derived from algorithms.h. */
#ifndef _GEMCRYPT_ROWS_H
#define _GEMCRYPT_ROWS_H

/* Wraps a row's expansion where that is a whole declaration, semicolon and all. */
#define GEMCRYPT_ROW(...) __VA_ARGS__

enum {
	GEMCRYPT_NR_GEMS = sizeof((char[]){
#define GEM(...) 0,
#include <gemcrypt/algorithms.h>
	}),
	GEMCRYPT_NR_AEADS = sizeof((char[]){
#define AEAD(...) 0,
#include <gemcrypt/algorithms.h>
	}),
};

#endif /* _GEMCRYPT_ROWS_H */

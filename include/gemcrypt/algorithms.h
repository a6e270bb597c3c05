/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Every algorithm, once.  The modes' tables, the module's aliases and the
 * library all come from these rows.
 *
 * A file defines the macro for the rows that it wants, and includes this one.
 *
 *	GEM(name, whether the key stream is TCTR over ButterKnife)
 *	AEAD(name, scheme, nonce size, tag size)
 */

#ifdef GEM
GEM("kohinoor", true)
GEM("daryainoor", false)
#undef GEM
#endif

#ifdef AEAD
AEAD("xaes", xaes, 24, 16)
AEAD("xaes20", xaes, 20, 16)
AEAD("xaes21", xaes, 21, 16)
AEAD("xaes22", xaes, 22, 16)
AEAD("xaes23", xaes, 23, 16)
AEAD("kc-xaes", kc_xaes, 24, 48)
/* The same again, for cryptsetup, which cannot parse the hyphen. */
AEAD("kcxaes", kc_xaes, 24, 48)
AEAD("kcxaes20", kc_xaes, 20, 48)
AEAD("kcxaes21", kc_xaes, 21, 48)
AEAD("kcxaes22", kc_xaes, 22, 48)
AEAD("kcxaes23", kc_xaes, 23, 48)
AEAD("ctxplus", ctxplus, 24, 32)
AEAD("nc4", nc4, 24, 16)
AEAD("cauc1plus", cauc1plus, 24, 32)
AEAD("nc1", nc1, 24, 16)
/* Stock cryptsetup gives an AEAD that it does not know a 16-byte nonce. */
AEAD("nc1disk", nc1, 16, 16)
#undef AEAD
#endif

/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * GCM's field, as every architecture computes in it.  include/gemcrypt/keys.h explains
 * the representation: a 16-byte word with its bytes reversed is a polynomial in z.
 *
 * With q = z^64, an element a is a.lo ^ a.hi * q, and the modulus is
 *
 *	q^2 ^ g * q ^ 1,	where g is the sum of z^63, z^62 and z^57.
 *
 * Between 64-bit halves, * is the carry-less multiply.  Those are the scarce resource,
 * so a product of a and k takes three, by Karatsuba.  They are its "parts":
 *
 *	lo = a.lo * k.lo
 *	mi = mid(a) * mid(k),		where mid(a) is a's halves, XORed
 *	hi = a.hi * k.hi
 *
 *	a * k = lo ^ (lo ^ mi ^ hi) * q ^ hi * q^2
 *
 * That is linear, so any number of products are summed part by part, and only the sum
 * is put together and reduced.  The key holds mid(k) beside each power k.
 *
 * The reduction is Montgomery's: it divides by q, twice.  Adding v.lo times the modulus
 * to v cancels its low half, and what is left divides exactly:
 *
 *	fold(v) = v / q = swap(v) ^ v.lo * g,	where swap(v) = v.hi ^ v.lo * q
 *
 *	reduce(lo, mi, hi) = fold(fold(lo) ^ lo ^ mi ^ hi) ^ hi
 *
 * With k in key form, that is the field's product of a and k.  If a is in key form too,
 * so is the result.  And since reduce(0, v, v) = v, a finished hash can pose as parts.
 */

/* g is this byte, shifted left by 56. */
.set G_TOP_BYTE, 0xc2

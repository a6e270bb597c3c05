// SPDX-License-Identifier: GPL-2.0-only
/* gemcrypt: choose a back end, prove it on known answers, and register. */

#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/fips.h>

#include "glue.h"

static char impl_name[32];

/* The kernel's own string parameter would fail the load if it were too long, or had no value. */
static int impl_set(const char *val, const struct kernel_param *kp)
{
	strscpy(impl_name, val ?: "", sizeof(impl_name));
	return 0;
}

static int impl_get(char *buffer, const struct kernel_param *kp)
{
	return scnprintf(buffer, PAGE_SIZE, "%s\n", impl_name);
}

static const struct kernel_param_ops impl_ops = {
	.flags = KERNEL_PARAM_OPS_FL_NOARG,
	.set = impl_set,
	.get = impl_get,
};

module_param_cb(impl, &impl_ops, NULL, 0444);
MODULE_PARM_DESC(impl,
		 "back end: generic, aesni_sse, aesni, vaes_avx2, vaes_avx512 or ce (default: the widest that runs)");

static bool long_messages;
module_param(long_messages, bool, 0644);
MODULE_PARM_DESC(long_messages, "accept messages so long that AF_ALG may have split them");

/*
 * AF_ALG and its clients cut a long message into pieces under one IV, often with no
 * sign to us but the length of the first piece.  Call this for such a length.
 */
bool gemcrypt_allow_long_message(void)
{
	if (READ_ONCE(long_messages))
		return true;
	pr_warn_once("refused a message so long that AF_ALG may have split it; long_messages=1 allows it\n");
	return false;
}

static int __init test_and_register(enum gemcrypt_impl impl)
{
	struct crypto_shash *sha512;
	struct crypto_cipher *aes;
	int err;

	aes = crypto_alloc_cipher("aes", 0, 0);
	if (IS_ERR(aes)) {
		pr_err("the kernel's aes cipher is unavailable (%pe)\n", aes);
		return PTR_ERR(aes);
	}

	/* An initramfs that lacks SHA-512 must still open the other volumes. */
	sha512 = crypto_alloc_shash("sha512", 0, 0);
	if (IS_ERR(sha512)) {
		pr_warn("no ctxplus or nc4: the kernel's sha512 is unavailable (%pe)\n", sha512);
		sha512 = NULL;
	}

	/* Any request may fall back on the generic code. */
	err = gemcrypt_known_answers(impl, aes, sha512);
	if (!err && impl != GEMCRYPT_GENERIC)
		err = gemcrypt_known_answers(GEMCRYPT_GENERIC, aes, sha512);
	if (!err)
		err = gemcrypt_register_templates(impl, !!sha512);

	if (sha512)
		crypto_free_shash(sha512);
	crypto_free_cipher(aes);
	return err;
}

static int __init gemcrypt_init(void)
{
	int impl, err;

	if (fips_enabled) {
		pr_err("refusing to load with fips=1: this module is not FIPS validated\n");
		return -EPERM;
	}

	impl = gemcrypt_choose_impl(impl_name);
	if (impl < 0) {
		/* The setting may come from another machine, and this one must still boot. */
		pr_warn("ignoring impl=%s: %s\n", impl_name,
			impl == -ENODEV ? "this CPU lacks the instructions" : "no such back end");
		impl = gemcrypt_choose_impl("");
	}
	strscpy(impl_name, gemcrypt_impl_names[impl], sizeof(impl_name));

	err = test_and_register(impl);
	if (!err)
		pr_info("known answers passed, using the %s back end\n", impl_name);
	return err;
}

static void __exit gemcrypt_exit(void)
{
	gemcrypt_unregister_templates();
}

module_init(gemcrypt_init);
module_exit(gemcrypt_exit);

MODULE_DESCRIPTION("KohiNoor and DaryaiNoor wide-block ciphers, and the KC-XAES family of AEADs");
MODULE_LICENSE("GPL");
MODULE_VERSION(GEMCRYPT_VERSION);
MODULE_SOFTDEP("pre: sha512 " GEMCRYPT_ARCH_AES_MODULE);
GEMCRYPT_IMPORT_NS("CRYPTO_INTERNAL");

//go:build ofi && linux && cgo

// Some providers and their libraries install signal handlers, which Go could not run on a goroutine's stack, or which
// would turn a signal into a plain exit. They are taken out again.

#define _GNU_SOURCE
#include <dlfcn.h>
#include "fabric.h"

void ofi_save_handlers(struct handlers *h) {
	for (int s = 1; s < 32; s++)
		sigaction(s, NULL, &h->of[s]);
}

// One that Go has installed meanwhile has SA_ONSTACK.
void ofi_restore_handlers(const struct handlers *h) {
	struct sigaction now;
	for (int s = 1; s < 32; s++)
		if (!sigaction(s, NULL, &now) && now.sa_handler != h->of[s].sa_handler && !(now.sa_flags & SA_ONSTACK))
			sigaction(s, &h->of[s], NULL);
}

// The libraries of PSM install theirs as they are loaded. This runs after that, and before Go starts.
__attribute__((constructor)) static void remove_psm_handlers(void) {
	struct sigaction now;
	Dl_info from;
	for (int s = 1; s < 32; s++)
		if (!sigaction(s, NULL, &now) && dladdr(now.sa_handler, &from) &&
				(strstr(from.dli_fname, "libinfinipath") || strstr(from.dli_fname, "libpsm")))
			signal(s, SIG_DFL);
}

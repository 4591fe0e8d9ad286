//go:build c

package copies

/*
#include <pthread.h>
extern void callBack(void);
static void *inThread(void *unused) { callBack(); return 0; }
static void callTwice(void) {
	pthread_t thread;
	callBack();
	pthread_create(&thread, 0, inThread, 0);
	pthread_join(thread, 0);
}
*/
import "C"

func callTwice() { C.callTwice() }

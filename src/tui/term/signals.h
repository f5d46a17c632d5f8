/* Signals, and news from other threads, as bytes in a pipe that the event loop polls. */
#ifndef LAYUP_TUI_TERM_SIGNALS_H
#define LAYUP_TUI_TERM_SIGNALS_H
#include "layup/base/error.h"

/* `rescue` runs in the handler of a crash, before the program dies of it. */
bool signals_catch(void (*rescue)(void), struct error *err);
void signals_release(void); /* once no thread can call signals_wake() */

/* For other threads, so that the event loop knows of a signal as soon as it runs again. */
void signals_leave_to_event_loop(void);
int signals_ending(void); /* a signal that has asked the program to end, or 0 */

int signals_descriptor(void);
void signals_wake(void); /* from any thread */
int signals_next(void);  /* a signal that came, or 0 once the pipe is empty */

void signals_stop_program(void); /* as Ctrl-Z does; returns on `fg` */
#endif

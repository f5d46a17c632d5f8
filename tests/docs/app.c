/* Stands in for the user's program in the manual's commands. */
#include <layup/record.h>

int main(void)
{
    layup_begin(layup_describe("solve", "compute", LAYUP_ANY_COLOUR));
    layup_end();
    return 0;
}

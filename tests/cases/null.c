// SPDX-License-Identifier: GPL-2.0
/* A pointer that can be read, a null one, a wild one, and one to true zeros. */
struct item { int n; long big; double x; };

__attribute__((noipa)) int look(struct item *p, int valid) { return valid ? p->n : -1; }

int main(void)
{
	struct item item = { 42, 43, 1.5 }, zeros = { 0 };

	look(&item, 1);
	look(0, 0);
	look((struct item *)0x10000, 0);
	look(&zeros, 1);
	return 0;
}

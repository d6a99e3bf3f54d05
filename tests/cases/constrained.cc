// SPDX-License-Identifier: GPL-2.0
// Constructors with constraints. DWARF may list those that are not in force too.
#define KEEP __attribute__((noinline))

volatile long one = 1, sink;

template <bool Counted> struct cell {
	long item, tag;

	cell(long item, long tag) : item(item), tag(tag) {}
	cell(const cell &) requires (!Counted) = default;
	cell(const cell &other) : item(other.item), tag(other.tag) { sink = 0; }
};

template <bool Counted> struct movable {
	long item, tag;

	movable(long item, long tag) : item(item), tag(tag) {}
	movable(const movable &) = default;
	movable(movable &&other) requires Counted : item(other.item), tag(other.tag) { sink = 0; }
};

// Of each two results, the first is in AX and DX, and the second in memory.
KEEP cell<false> plain(long n) { return { n + 1, 77 }; }
KEEP cell<true> counted(long n) { return { n + 2, 88 }; }
KEEP movable<false> copied(long n) { return { n + 3, 55 }; }
KEEP movable<true> moved(long n) { return { n + 4, 66 }; }

int main(void)
{
	sink = plain(41 * one).item;
	sink = counted(41 * one).item;
	sink = copied(41 * one).item;
	sink = moved(41 * one).item;
}

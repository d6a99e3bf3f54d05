// SPDX-License-Identifier: GPL-2.0
/* As divide.c. The vector's division is in the headers of the C++ library. */
#include <bit>
#include <string>
#include <valarray>

class Field {
public:
	std::valarray<double> a, b;

	[[gnu::noinline]] void scalar(void)
	{
		a[1] /= b[1];	/* scalar */
	}

	[[gnu::noinline]] void vector(void)
	{
		a /= b;	/* vector */
	}
};

int main(int argc, char **argv)
{
	Field grid = { std::valarray(6.0, 32 * argc), std::valarray(3.0, 32 * argc) };

	grid.a[1] = std::bit_cast<double>(atol(argv[2]));
	grid.b[1] = std::bit_cast<double>(atol(argv[3]));
	argv[1][0] == 's' ? grid.scalar() : grid.vector();
	return grid.a[0] == 0;
}

// SPDX-License-Identifier: GPL-2.0
#include <dragonbox/dragonbox.h>

int main(void)
{
	return jkj::dragonbox::to_decimal(1.0, jkj::dragonbox::policy::sign::ignore).exponent;
}

// SPDX-License-Identifier: GPL-2.0
module divide

go 1.19

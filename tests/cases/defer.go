// SPDX-License-Identifier: GPL-2.0
// The DWARF of a function that defers a call can list each unnamed result twice.
package main

var deferred int

func bump() { deferred++ }

//go:noinline
func one(x float64) float64 { defer bump(); return x * 2 }

//go:noinline
func two(x float64, k int) (float64, int) { defer bump(); return x * 2, k + 1 }

//go:noinline
func ints(k int) (int, int) { defer bump(); return k + 1, k + 2 }

//go:noinline
func named(k int) (a, b int) { defer func() { b++ }(); return k + 1, k + 2 }

//go:noinline
func plain(k int) (int, int) { return k + 1, k + 2 }

func main() {
	println(one(1.5))
	println(two(1.5, 41))
	println(ints(10))
	println(named(10))
	println(plain(10))
}

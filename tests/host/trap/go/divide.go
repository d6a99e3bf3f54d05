// SPDX-License-Identifier: GPL-2.0
// As divide.c. Go's compiler makes no vector code, so that is in assembly.
package main

import (
	"math"
	"os"
	"strconv"
)

//go:noinline
func scalar(a, b *[2]float64) {
	a[1] /= b[1] // scalar
}

func vector(a, b *[2]float64)

func argument(nr int) float64 {
	bits, _ := strconv.ParseUint(os.Args[nr], 10, 64)
	return math.Float64frombits(bits)
}

func main() {
	a, b := [2]float64{6, argument(2)}, [2]float64{3, argument(3)}
	if os.Args[1] == "scalar" {
		scalar(&a, &b)
	} else {
		vector(&a, &b)
	}
}

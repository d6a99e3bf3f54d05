# SPDX-License-Identifier: GPL-2.0
# Floats, @simd, an inlined helper, and a function that is replaced. The program is killed.
half(x) = x / 2

@noinline function work(a)
    s = 0f0
    for x in a # sum
        s += half(x)
    end
    s
end

function again(a, times)
    for _ in 1:times
        a[1] = work(a)
    end
end

a = zeros(Float32, 100000)
again(a, 6000)

@noinline function work(a)
    s = 0f0
    @simd for x in a # vec
        s += half(x)
    end
    s
end

again(a, 100000)
ccall(:raise, Cint, (Cint,), 9)

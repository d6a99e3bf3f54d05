# SPDX-License-Identifier: GPL-2.0
@noinline function vec!(a, b)
    @inbounds for i in eachindex(a) # vec
        a[i] = a[i] * 0.5 + b[i]
    end
end

@noinline function scal(a)
    s = 0.0
    @inbounds for i in eachindex(a) # scal
        s = s * 0.5 + a[i]
    end
    s
end

@noinline function bad(x, y)
    x / y # bad
end

function main()
    a, b, s = ones(2000), ones(2000), 0.0
    for _ in 1:1000000
        vec!(a, b)
    end
    for i in 1:80000
        a[1] = i
        s += scal(a)
    end
    println(bad(a[2] - a[3], b[2] - b[3]), " ", s)
end

main()

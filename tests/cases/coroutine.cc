// SPDX-License-Identifier: GPL-2.0
// One call of a coroutine. DWARF gives the code of its later steps the same name.
#include <coroutine>

volatile int one = 1, sink;

struct Task {
	struct promise_type {
		Task get_return_object() { return { Handle::from_promise(*this) }; }
		std::suspend_always initial_suspend() { return {}; }
		std::suspend_always final_suspend() noexcept { return {}; }
		void return_void() {}
		void unhandled_exception() {}
	};
	using Handle = std::coroutine_handle<promise_type>;
	Handle handle;
};

__attribute__((noinline)) Task steps(int k)
{
	sink = k;
	co_await std::suspend_always{};
	sink = k + 1;
}

int main(void)
{
	Task task = steps(7 * one);

	while (!task.handle.done())
		task.handle.resume();
	task.handle.destroy();
}

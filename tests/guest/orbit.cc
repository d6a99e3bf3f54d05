// SPDX-License-Identifier: GPL-2.0
// For the recipes: one of 100 bodies has no mass.
#include <complex>
#include <vector>

namespace phys {
struct Body {
	int id;
	double mass;
	std::complex<double> speed;

	void kick(const std::complex<double> &force, double dt);
};

__attribute__((noinline)) void Body::kick(const std::complex<double> &force, double dt)
{
	speed += force * (dt / mass);
}
}

int main(int argc, char **)
{
	std::vector<phys::Body> bodies;

	for (int id = 0; id < 100; id++)
		bodies.push_back({ id, 2.5 * (id != 42), 0 });
	for (phys::Body &body : bodies)
		body.kick({ 0.5 * body.id, -1 }, 0.25 * argc);
	return bodies[0].speed == 0.0;
}

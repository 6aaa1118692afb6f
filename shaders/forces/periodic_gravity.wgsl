// The part of gravity that lies along a periodic axis.

var<storage> periodic_gravity: array<vec4f>;

fn periodic_gravity_load(own: LoadedBody) -> Load {
    return supplied(periodic_gravity[0].xyz * own.body_type.mass);
}

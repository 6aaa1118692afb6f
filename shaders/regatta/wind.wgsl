// The wind: a mean, and waves in its angle and its speed that travel down it.

fn waves_from(first: u32, place: vec2f) -> f32 {
    var sum = 0.0;
    for (var at = first; at < first + 3u; at++) {
        let wave = course.waves[at];
        sum += wave.size * sine(2.0 * HALF_TURN * (wave.phase + wave.frequency * clock + dot(wave.number, place)));
    }
    return sum;
}

fn wind_at(place: vec2f) -> vec2f {
    return -toward(course.wind_angle + waves_from(0u, place)) * (course.wind_speed * (1.0 + waves_from(3u, place)));
}

// The sum of the contacts in a row of links, in the order of the partners' ids.
//#include contact_sum

var<storage> row_starts: array<u32>;
var<storage> links: array<Link>;
var<storage> contacts: array<Contact>;
var<storage> details: array<Detail>;

// Of the contact of a link's `pair`. A spare link has none.
fn flags_of(link: u32) -> u32 {
    return select(contacts[pair_of(link)].flags, 0u, link == NONE);
}

fn load_of(row: u32, radius: f32) -> ContactLoad {
    var load = ContactLoad();
    let end = row_starts[row + 1u];
    var first = row_starts[row] - 32u;
    // A bit for each of 32 links that touches. Few do, and so the invocations of a subgroup then add their contacts in step.
    var touching = 0u;
    loop {
        while touching == 0u && first + 32u < end {
            first += 32u;
            for (var link = first; link < min(first + 32u, end); link++) {
                touching |= u32(flags_of(links[link].pair) != 0u) << (link - first);
            }
        }
        if touching == 0u {
            break;
        }
        let pair = links[first + firstTrailingBit(touching)].pair;
        touching &= touching - 1u;
        let contact = contacts[pair >> 1u];
        var detail = Detail();
        if HAS_DETAILS && (contact.flags & DETAILED) != 0u {
            detail = details[pair >> 1u];
        }
        add_contact(&load, contact, detail, pair & 1u, radius);
    }
    return load;
}

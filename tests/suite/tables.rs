//! Tables as other programs head them, and the units that a table names.

use crate::cli::crumple_in;
use crate::{all_bodies, near};
use crumple::{Backend, BodyState, Scenario, Simulation};

/// `keys` are more of the `[[import]]`'s.
fn imported(table: &str, keys: &str) -> Result<Vec<BodyState>, String> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("s.toml");
    std::fs::write(folder.path().join("t.csv"), table).unwrap();
    std::fs::write(&path, format!("world.duration = 0.01\n[[import]]\nfile = 't.csv'\n{keys}")).unwrap();
    let scenario = Scenario::load(&path, &[]).map_err(|error| error.to_string())?;
    let mut simulation = Simulation::new(&scenario, &Backend::Cpu.into()).map_err(|error| error.to_string())?;
    Ok(all_bodies(&mut simulation))
}

#[test]
fn each_way_of_heading_a_sphere_gives_the_same_one() {
    let want = imported("x,y,z,vx,diameter\n1.5,1,2,3,0.25", "").unwrap();
    for (table, keys) in [
        ("p_x; p_y; p_z; v_x; v_y; v_z; w_x; w_y; w_z; diameters;\n1.5; 1; 2; 3; 0; 0; 0; 0; 0; 0.25;", ""),
        ("\"Velocity:0\",\"radius\",\"Points:0\",\"Points:1\",\"Points:2\"\n3,0.125,1.5,1,2", ""),
        ("x,y,z,vx,r\n1.5,1,2,3,0.125", ""),
        ("```csv\nx,y,z,vx,r\n1.5,1,2,3,0.125\n```", ""),
        ("x,y,z,vx,diameter,r,g,b\n1.5,1,2,3,0.25,255,0,0", ""),
        ("x,y,z,vx,diameter\n[cm],m,-,m/s,mm\n150,1,2,3,250", ""),
        ("Sizes in feet\nx (cm),y,z,vx,diameter\n150,1000,2000,3,250", "unit = 'mm'"),
        ("x,Pos X (cm),y,z,vx,D_mm\n9,150,1,2,3,250", "columns = { x = 'pos x', diameter = 'D_mm' }"),
    ] {
        assert_eq!(imported(table, keys), Ok(want.clone()), "{table}");
    }
}

#[test]
fn a_packing_lists_height_is_along_y_and_its_weight_is_mass() {
    let body = &imported("x,y,z,Length (cm),Width (cm),Height (cm),Weight (lb)\n0,1,0,40,30,20,10", "").unwrap()[0];
    body.size.into_iter().zip([0.4, 0.2, 0.3]).for_each(|(got, want)| near(got, want, 1e-6));
    near(body.mass, 4.5359237, 1e-5);
}

#[test]
fn a_quoted_cell_is_text_and_an_open_quote_is_refused() {
    let count = |rows: &str| imported(&format!("name,x,y,z,size,notes\n{rows}"), "").map(|bodies| bodies.len());
    assert_eq!(count("\"# 1\",0,1,0,0.3\n# a comment, with a comma\nb,1,1,0,0.3"), Ok(2));
    assert_eq!(count("a,0,1,0,0.3,\"Store 2, bay 4,\nupper shelf\"\nb,1,1,0,0.3,"), Ok(2));
    assert!(count("a,0,1,0,0.3,\"tall\nb,1,1,0,0.3,\n").unwrap_err().contains("not closed"));
}

#[test]
fn a_doubtful_unit_or_heading_is_refused_with_its_cause() {
    for (table, keys, words) in [
        ("All sizes in feet\nx,y,z,size\n0,1,0,2", "", "says `feet`"),
        ("Sizes (in)\nx,y,z,size\n0,1,0,2", "", "says `in`"),
        ("Feet and pounds\nx,y,z,size,mass\n0,1,0,2,9", "unit = 'ft'", "says `pounds`"),
        ("x (cm),y,z,size\nmm,m,m,m\n0,1,0,2", "", "in mm here, and in cm"),
        ("x,y,z,size\n0,1,0,2", "unit = 'kg'", "not a unit of length"),
        ("x,y,z,size\n0,1,0,2", "columns = { mass = 'Kilos' }", "no column `Kilos`"),
        ("x,y,z,size\n0,1,0,2", "columns = { sise = 'size' }", "no column `sise`"),
    ] {
        let error = imported(table, keys).unwrap_err();
        assert!(error.contains(words), "{table}: {error}");
    }
    assert!(imported("Boxes in store (in metres)\nx,y,z,size\n0,1,0,2", "").is_ok());
    assert!(imported("Sizes in feet\nx (ft),y (ft),z (ft),size (ft)\n0,1,0,2", "").is_ok());
}

#[test]
fn a_stock_list_whose_title_names_a_unit_needs_that_unit() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("s.csv"), "sizes in feet\nlength,width,height,ect\n20,2,2,32").unwrap();
    let complaint = |more: &str| {
        crumple_in(folder.path(), &[], &format!("design --mass 80 --height 3 --max-g 20 --boxes s.csv{more}")).2
    };
    assert!(complaint("").contains("says `feet`") && complaint("").contains("--unit"));
    assert!(complaint(" --unit ft").contains("is 6.096 m"));
}

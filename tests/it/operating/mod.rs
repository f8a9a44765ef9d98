//! Running a server: faults, limits, backups, and more than one machine.

mod backups;
mod crowd;
mod dashboards;
mod databases;
mod faults;
mod fetching;
mod leftovers;
mod limits;
mod neighbours;
mod relay;
mod several_servers;

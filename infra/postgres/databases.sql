-- Run once, on a new volume. Golem and Temporal each get a role that can open only its own databases.
\getenv golem_password GOLEM_PASSWORD
\getenv temporal_password TEMPORAL_PASSWORD
CREATE ROLE golem LOGIN PASSWORD :'golem_password';
CREATE ROLE temporal LOGIN PASSWORD :'temporal_password';
CREATE DATABASE golem OWNER golem;
CREATE DATABASE temporal OWNER temporal;
CREATE DATABASE temporal_visibility OWNER temporal;
REVOKE ALL ON DATABASE golem, temporal, temporal_visibility FROM PUBLIC;

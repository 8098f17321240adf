-- Flyway runs this in each migration's transaction. Running instances queue behind a migration that waits for a lock,
-- so it waits only briefly, and ClusterMigration tries it again.
set local lock_timeout = '1s';

-- Every transaction of an instance reads "cluster" first. Locking that lets those under way finish, and holds off new
-- ones, so a migration can then alter tables in any order without a deadlock.
do $$
begin
    if to_regclass('cluster') is not null then
        lock table cluster;
    end if;
end $$;

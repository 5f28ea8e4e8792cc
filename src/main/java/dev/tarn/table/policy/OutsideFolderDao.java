package dev.tarn.table.policy;

import dev.tarn.catalog.Entry;
import dev.tarn.storage.Location;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.jdbi.v3.core.Handle;

/** The SQL of the folders outside its own claims in which a table has files. */
public final class OutsideFolderDao {
  /** The job that reads a whole table, to find the folders that no commit here has told of. */
  public static final String SURVEY_JOB = "survey";

  /** The same job for a table from before the upgrade, which may have files in any catalog. */
  public static final String UPGRADE_SURVEY_JOB = "upgrade-survey";

  private OutsideFolderDao() {}

  /**
   * Whether another table may have files in folders that are not noted yet. One in another catalog
   * counts only until its first failure, so that a broken bucket holds up no other catalog.
   */
  public static boolean awaitsSurvey(Handle sql, UUID catalog, UUID table) {
    return sql.select(
            """
            select exists (select from job where kind in (?, ?) and catalog_id = ? and subject <> ?)
              or exists (select from job where kind = ? and failures = 0 and subject <> ?)
            """,
            SURVEY_JOB,
            UPGRADE_SURVEY_JOB,
            catalog,
            table,
            UPGRADE_SURVEY_JOB,
            table)
        .mapTo(Boolean.class)
        .one();
  }

  /** One of the folders that lies in the claims of another table, which could delete its files. */
  static Optional<Location> firstClaimed(Handle sql, Entry table, Set<Location> folders) {
    String[] around =
        folders.stream()
            .flatMap(Location::andParents)
            .distinct()
            .map(Location::prefix)
            .toArray(String[]::new);
    return sql.select(
            "select c.prefix from claim c join entry e on e.id = c.entry_id where c.prefix = any(?) and e.id <> ? and e.state <> 'GONE' limit 1",
            around,
            table.id())
        .map((row, context) -> Location.parse(row.getString("prefix")))
        .findOne();
  }

  public static void note(Handle sql, Entry table, Set<Location> folders) {
    sql.execute(
        "insert into outside_folder select unnest(?), ? order by 1 on conflict do nothing",
        folders.stream().map(Location::prefix).toArray(String[]::new),
        table.id());
  }

  /** The folders inside these claims in which other tables, live or restorable, have files. */
  public static Set<Location> usedByOthers(Handle sql, UUID table, List<Location> claims) {
    return sql.select(
            """
            select o.prefix from unnest(?) claim join outside_folder o
              on o.prefix >= claim collate "C" and o.prefix < (left(claim, -1) || '0') collate "C"
            join entry e on e.id = o.entry_id where e.id <> ? and e.state in ('STAGED', 'LIVE', 'DROPPED')
            """,
            claims.stream().map(Location::prefix).toArray(String[]::new),
            table)
        .map((row, context) -> Location.parse(row.getString("prefix")))
        .set();
  }

  public static int expire(Handle sql) {
    return sql.execute(
        "delete from outside_folder where noted_at < now() - interval '1 day' and not exists (select from entry where id = entry_id)");
  }
}

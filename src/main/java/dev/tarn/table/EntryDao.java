package dev.tarn.table;

import dev.tarn.catalog.Kind;
import dev.tarn.catalog.Namespace;
import dev.tarn.db.Page;
import java.util.List;
import org.jdbi.v3.core.Handle;

/** The SQL of tables and views. */
public final class EntryDao {

  private EntryDao() {}

  static List<String> list(Handle sql, Namespace namespace, Kind kind, Page.Request page) {
    return sql.select(
            """
            select name from entry
            where namespace_id = ? and kind = ? and state = 'LIVE' and name > ?
            order by name limit ?
            """,
            namespace.id(),
            kind,
            page.after(),
            page.limit())
        .mapTo(String.class)
        .list();
  }
}

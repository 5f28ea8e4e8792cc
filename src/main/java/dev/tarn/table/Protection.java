package dev.tarn.table;

import dev.tarn.access.Caller;
import dev.tarn.access.Permission;
import dev.tarn.access.audit.AuditDao;
import dev.tarn.catalog.Entry;
import dev.tarn.catalog.EntryName;
import dev.tarn.catalog.Kind;
import dev.tarn.catalog.Resolver;
import dev.tarn.change.Change;
import dev.tarn.change.EntryStateDao;
import dev.tarn.db.Database;
import dev.tarn.http.Reply;
import dev.tarn.http.Route;
import java.util.List;

/**
 * Keeps a table from being dropped, which {@link Change#drop} enforces. It is no table property, so
 * that those who may commit and drop cannot lift it, and no replace or roll-back loses it.
 */
public record Protection(Database database, Resolver resolver) {
  private static final String PATH = Route.TARN_NAMESPACE + "/tables/{table}/protection";

  /** Whether a table is protected. */
  public record Setting(Boolean enabled) {}

  public List<Route> routes() {
    return List.of(
        Route.get(
            PATH,
            request ->
                Reply.json(
                    new Setting(get(request.caller(), EntryName.from(request, Kind.TABLE))))),
        Route.of(
            "PUT",
            PATH,
            request -> {
              Setting setting = request.body(Setting.class);
              set(request.caller(), EntryName.from(request, Kind.TABLE), setting.enabled());
              return Reply.json(setting);
            }));
  }

  public boolean get(Caller caller, EntryName name) {
    Entry table = resolver.entry(caller, Kind.TABLE, name, Permission.TABLES_GET);
    return database.query(sql -> EntryStateDao.isProtected(sql, table.id()));
  }

  private void set(Caller caller, EntryName name, boolean enabled) {
    Entry table = resolver.entry(caller, Kind.TABLE, name, Permission.TABLES_SET_IAM_POLICY);
    database.transact(
        sql -> {
          if (!EntryStateDao.setProtected(sql, table.id(), enabled)) {
            throw Kind.TABLE.missing(name);
          }
          AuditDao.record(
              sql, caller, enabled ? "tables.protect" : "tables.unprotect", table.resource(), "");
        });
  }
}

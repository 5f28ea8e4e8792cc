package dev.tarn.catalog.admin;

import com.google.common.base.Splitter;
import dev.tarn.access.Access;
import dev.tarn.access.Caller;
import dev.tarn.access.Permission;
import dev.tarn.access.Resource;
import dev.tarn.access.audit.AuditDao;
import dev.tarn.access.audit.AuditDao.Event;
import dev.tarn.access.audit.AuditDao.Filter;
import dev.tarn.catalog.CatalogName;
import dev.tarn.catalog.Resolver;
import dev.tarn.db.Database;
import java.util.List;

/** Reads the audit trail, for those who administer the project or catalog that is asked about. */
public record AuditTrail(Database database, Access access, Resolver resolver) {
  public List<Event> list(Caller caller, Filter filter) {
    Filter allowed = caller.isAdministrator() ? filter : authorize(caller, filter);
    return database.query(sql -> AuditDao.list(sql, allowed));
  }

  private Filter authorize(Caller caller, Filter filter) {
    List<String> path = Splitter.on('/').splitToList(filter.resource());
    if (path.size() < 2 || !path.get(0).equals("projects")) {
      Access.requireAdministrator(
          caller, "read the audit trail without naming a project or a resource in one");
    }
    Resource project = Resource.project(path.get(1));
    if (path.size() < 4
        || !path.get(2).equals("catalogs")
        || access.allows(caller, project, Permission.CATALOGS_SET_IAM_POLICY)) {
      access.require(caller, project, Permission.CATALOGS_SET_IAM_POLICY);
      return filter;
    }
    // An earlier catalog of the same name was not this caller's.
    return filter.notBefore(
        resolver
            .catalog(
                caller,
                new CatalogName(path.get(1), path.get(3)),
                Permission.CATALOGS_SET_IAM_POLICY)
            .created());
  }
}

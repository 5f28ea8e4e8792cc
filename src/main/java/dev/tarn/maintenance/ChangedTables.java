package dev.tarn.maintenance;

import dev.tarn.change.ChangeLog;
import org.jdbi.v3.core.Handle;

/** Follows the change log, and brings forward the jobs of the tables that have changed. */
public final class ChangedTables implements ChangeLog.Follower {
  @Override
  public void follow(Handle sql, long after, long through) {
    MaintenanceDao.request(
        sql, MaintenanceDao.changedTables(sql, after, through), Maintainer.AFTER_CHANGE);
  }

  @Override
  public void startOver(Handle sql) {
    MaintenanceDao.requestEveryCatalog(sql);
  }
}

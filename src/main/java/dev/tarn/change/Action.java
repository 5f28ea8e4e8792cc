package dev.tarn.change;

import java.util.Locale;

/** What a change does to its subject. */
public enum Action {
  CREATE,
  COMMIT,
  /** Adopts a metadata file, as a new table or view or in place of an existing one's. */
  REGISTER,
  /** Brings back a dropped table or view. */
  RESTORE,
  /** Sets the properties of a namespace or the settings of a catalog. */
  UPDATE,
  RENAME,
  DROP,
  PURGE,
  UNREGISTER,
  /** Reserves a new table's locations. It is audited but not logged, since no name changes. */
  STAGE,
  /** Changes nothing, but makes its transaction depend on the subject's version. */
  HOLD;

  /** Whether the subject has no name afterwards. */
  public boolean removes() {
    return this == DROP || this == PURGE || this == UNREGISTER;
  }

  public String verb() {
    return name().toLowerCase(Locale.ROOT);
  }
}

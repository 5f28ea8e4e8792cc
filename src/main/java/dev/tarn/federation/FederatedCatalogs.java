package dev.tarn.federation;

import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.remote.FederationSettings;
import dev.tarn.federation.client.RemoteException;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.apache.iceberg.exceptions.ServiceUnavailableException;

/** Tests a federated catalog's connection to its remote. */
public record FederatedCatalogs(RemoteCache remotes) {
  /** Tries a catalog that has just been saved, so that its refresh-status says whether it works. */
  public void probe(Catalog catalog) {
    FederationSettings federation = catalog.settings().federation();
    if (federation == null) {
      return;
    }
    try {
      remotes.ask(
          catalog,
          remote -> {
            Set<String> unmatched = new TreeSet<>(federation.namespaceFilters());
            remote.namespaces(
                List.of(),
                level -> unmatched.removeIf(filter -> (filter + ".").startsWith(level + ".")));
            if (!unmatched.isEmpty()) {
              throw new RemoteException(
                  RemoteException.Cause.MISSING,
                  federation.remote().base(),
                  "shows Tarn no namespace for the filters "
                      + unmatched
                      + ". Check their spelling and letter case.");
            }
            return true;
          });
    } catch (RemoteException | ServiceUnavailableException noted) {
      // The failure is in its refresh-status. The catalog is kept, because the remote's trust or
      // grants are often set up afterwards.
    }
  }
}

package dev.tarn.cli.client;

import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;

/** A command that calls a server. Its verbs inherit these flags. */
public abstract class ClientCommand {
  @Mixin protected Connection connection;
  @Mixin protected Output output;

  private @Nullable Client client;

  public final Output output() {
    return output;
  }

  protected final void deleteIfConfirmed(ResourceName resource, String path) {
    output.confirm("Delete " + resource + "?");
    client().delete(path);
    output.note("Deleted " + resource + ".");
  }

  public final Client client() {
    if (client == null) {
      client = connection.open();
    }
    return client;
  }
}

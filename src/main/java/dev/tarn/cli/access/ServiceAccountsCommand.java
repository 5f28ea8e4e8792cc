package dev.tarn.cli.access;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tarn.api.admin.ServiceAccountRoutes;
import dev.tarn.cli.client.Client;
import dev.tarn.cli.client.ClientCommand;
import dev.tarn.cli.client.Failure;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** {@code tarn service-accounts}. */
@Command(name = "service-accounts", description = "Manage Tarn's own identities.")
public final class ServiceAccountsCommand extends ClientCommand {
  private static final String ALL = "/tarn/v1/serviceAccounts";

  @Command(description = "Create an account, and print its secret.")
  void create(@Parameters(paramLabel = "ID") String account) {
    showSecret(client().post(ALL, new ServiceAccountRoutes.NewAccount(id(account))));
  }

  @Command(description = "List the accounts.")
  void list() {
    output.list(
        client().list(ALL, "serviceAccounts"), "id", "member", "create-time", "rotate-time");
  }

  @Command(description = "Replace an account's secret, and print the new one.")
  void rotate(@Parameters(paramLabel = "ID") String account) {
    showSecret(client().post(path(account) + ":rotate", Map.of()));
  }

  @Command(description = "Delete an account, with its tokens, grants and webhooks.")
  void revoke(@Parameters(paramLabel = "ID") String account) {
    output.confirm("Revoke serviceAccount:" + id(account) + " and its grants?");
    client().delete(path(account));
    output.note("Revoked serviceAccount:" + id(account) + ".");
  }

  private void showSecret(JsonNode reply) {
    output.note("Keep this secret now: Tarn cannot show it again.");
    output.show(reply);
  }

  private static String path(String account) {
    return ALL + "/" + Client.encode(id(account));
  }

  private static String id(String account) {
    String id = account.replaceFirst("^serviceAccount:", "");
    if (id.isEmpty()) {
      throw new Failure.Usage("The account's id is empty");
    }
    return id;
  }
}

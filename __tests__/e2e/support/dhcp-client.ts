/** A program that asks as network boot firmware does. It takes a JSON list of `Client`s and prints their `Answer`s. */
import { randomBytes } from "node:crypto";
import { createSocket } from "node:dgram";
import { once } from "node:events";

export interface Client {
  mac: string;
  /** DHCP's number for the firmware. Without it, the client is an operating system. */
  arch?: number;
  ipxe?: boolean;
  /** The address that another DHCP server has given it, when a proxy is asked. */
  address?: string;
}

export type Answer = { address: string; server: string; file: string; router?: string; dns?: string } | null;

const [DISCOVER, REQUEST] = [1, 3];
const ip = (text: string) => Buffer.from(text.split(".").map(Number));
const text = (bytes: Buffer) => bytes.toString().split("\0")[0]!;
const option = (code: number, value: Uint8Array | number[]) => Buffer.from([code, value.length, ...value]);

function packet({ mac, arch, ipxe }: Client, type: number, more: Buffer[], from = "0.0.0.0") {
  const head = Buffer.alloc(240);
  head.set([1, 1, 6, 0, ...randomBytes(4), 0, 0, 0x80, 0, ...ip(from)]);
  head.set(Buffer.from(mac.replaceAll(":", ""), "hex"), 28);
  head.set([99, 130, 83, 99], 236);
  const firmware = arch === undefined ? [] : [option(60, Buffer.from("PXEClient:Arch")), option(93, [0, arch])];
  const userClass = ipxe ? [option(77, Buffer.from("iPXE"))] : [];
  const wanted = option(55, [1, 3, 6, 43, 60, 66, 67]);
  return Buffer.concat([head, option(53, [type]), wanted, ...firmware, ...userClass, ...more, Buffer.from([255])]);
}

function optionsIn(bytes: Buffer) {
  const options = new Map<number, Buffer>();
  for (let at = 0; at < bytes.length && bytes[at] !== 255; at += 2 + bytes[at + 1]!) {
    options.set(bytes[at]!, bytes.subarray(at + 2, at + 2 + bytes[at + 1]!));
  }
  return options;
}

async function main(clients: Client[]) {
  const socket = createSocket("udp4").bind(68);
  await once(socket, "listening");
  socket.setBroadcast(true);
  const exchange = async (message: Buffer, host = "255.255.255.255", port = 67) => {
    socket.send(message, port, host);
    const received = await once(socket, "message", { signal: AbortSignal.timeout(3000) }).catch(() => []);
    const reply: Buffer | undefined = received[0];
    return reply && { reply, options: optionsIn(reply.subarray(240)) };
  };

  const answers: Answer[] = [];
  for (const client of clients) {
    let found = await exchange(packet(client, DISCOVER, []));
    if (found) {
      const server = found.options.get(54)!;
      // A proxy offers a menu, or only itself, and names the file when it is asked on its own port.
      const item = optionsIn(found.options.get(43) ?? Buffer.alloc(0)).get(9);
      const choice = item ? [option(43, [...option(71, [item[0]!, item[1]!, 0, 0]), 255])] : [];
      found = await (client.address
        ? exchange(packet(client, REQUEST, choice, client.address), server.join("."), 4011)
        : exchange(packet(client, REQUEST, [option(50, found.reply.subarray(16, 20)), option(54, server)])));
    }
    answers.push(
      found
        ? {
            address: found.reply.subarray(16, 20).join("."),
            server: found.reply.subarray(20, 24).join("."),
            file: text(found.options.get(67) ?? found.reply.subarray(108, 236)),
            router: found.options.get(3)?.join("."),
            dns: found.options.get(6)?.join("."),
          }
        : null,
    );
  }
  socket.close();
  console.log(JSON.stringify(answers));
}

void main(JSON.parse(process.argv[2]!));

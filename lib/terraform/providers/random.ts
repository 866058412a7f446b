import { resource } from "./block";

export interface PasswordArguments {
  readonly length: number;
  readonly special: boolean;
}

export class RandomPassword extends resource<PasswordArguments>("random_password", "random") {}

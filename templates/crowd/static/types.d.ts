// The JSON of the workers' routes. Types only: this file is never served.

interface Task {
  id: string;
  question: string;
  prompt: string;
  hint: string;
  images: string[];
  options: { id: string; label: string; help: string }[];
}

interface Consent {
  version: number;
  text: string;
  html: string;
}

interface Practice {
  tasks: (Task & { accepted: string[]; explanation: string })[];
  comprehension: { prompt: string; options: string[] }[];
  attempt: number;
  tries_left: number;
}

interface Receipt {
  code: string;
  outcome: "completed" | "no_work" | "no_consent" | "failed_check";
  submit: { url: string; fields: Record<string, string> } | null;
  redirect_url: string | null;
}

type WaitingState = "all_leased" | "complete" | "capped" | "paused";

type Assignment = { answered: number; tasks: Task[]; token: string } & (
  | { state: "working" }
  | { state: "needs_consent"; consent: Consent }
  | { state: "needs_practice"; practice: Practice }
  | { state: "finished"; receipt: Receipt }
  | { state: WaitingState; retry_after_s?: number; queued?: boolean }
);

interface Answer {
  task: string;
  answer: string;
  elapsed_ms: number;
  seq: number;
}

interface ImageReport {
  task: string;
  reason: string;
  image?: number;
}

/** What the page needs of a server. The lead's preview supplies one that stores nothing. */
interface Api {
  open(): Promise<Assignment>;
  consent(reply: { agree: boolean; version: number }): Promise<Assignment>;
  practise(reply: { attempt: number; answers: string[] }): Promise<Assignment>;
  answer(answer: Answer): void;
  report(report: ImageReport): Promise<Assignment>;
  finish(feedback: string): Promise<Receipt>;
  forget(): void;
}

interface PreviewBoot {
  mode: "preview";
  consent: Consent | null;
  practice: Practice | null;
  comprehension_answers: string[];
  tasks: Task[];
}

type Boot =
  | { mode: "work"; key: string; platform: string }
  | { mode: "ask_id" }
  | { mode: "example"; task: Task | null }
  | PreviewBoot;

/** How a task's screen was left. */
type Reaction = { answer: string; elapsed_ms: number } | "back" | "report";
